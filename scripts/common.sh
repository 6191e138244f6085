# shellcheck shell=bash
# shellcheck disable=SC2034 # the scripts use the lists
# What the scripts share. Source it; it moves to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

SERVER_PACKAGES=(build-essential cmake ninja-build pkg-config libmicrohttpd-dev libcjson-dev libsqlite3-dev libxxhash-dev
    libpq-dev zlib1g-dev libpng-dev libtiff-dev libicu-dev libgnutls28-dev libcurl4-openssl-dev libsbml5-dev libsleef-dev
    libcairo2-dev libpango1.0-dev libfontconfig-dev fonts-dejavu-core)
[[ $(uname -m) != x86_64 ]] || SERVER_PACKAGES+=(libxbyak-dev) # an assembler for x86, which has no package elsewhere
SERVER_PACKAGES+=(cmark-gfm libyaml-dev)                       # to serve the manual and the API description as pages
PACKAGING_PACKAGES=("${SERVER_PACKAGES[@]}" dpkg-dev file)
TEST_PACKAGES=("${SERVER_PACKAGES[@]}" libcriterion-dev)
CLUSTER_PACKAGES=(postgresql libopenmpi-dev openmpi-bin)
CLIENT_PACKAGES=(curl git jq openssl chromium nodejs r-base-core r-cran-curl r-cran-jsonlite)
CLANG_PACKAGES=(clang libclang-rt-dev)
LINT_PACKAGES=("${CLANG_PACKAGES[@]}" git clang-format clang-tidy shellcheck node-typescript)

# The Python packages of all the tests and linters.
CHECK_REQUIREMENTS=(.ci/requirements.txt docker/requirements.txt tests/clients/requirements.txt tests/promises/requirements.txt)

# The package's GPUs, of which a toolkit builds those that it knows. Each runs the machine code of its own generation.
# Hopper and later ones also get PTX, which a GPU compiles when it loads it.
PACKAGE_ARCHITECTURES='70-real;75-real;80-real;90;100-real;120'
[[ $(uname -m) != aarch64 ]] || PACKAGE_ARCHITECTURES+=';87-real;110-real' # Jetson Orin and Thor

# What is slow to make again lasts here, outside the checkout, under a digest of what it was made from. Deleting any of
# it is safe.
CACHE=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/warpmill

# Compilers and clang-tidy are about a tenth faster when malloc asks for huge pages.
HUGE_PAGES=GLIBC_TUNABLES=glibc.malloc.hugetlb=1

# Of standard input.
digest() {
    sha256sum | cut -c1-32
}

distribution_release() {
    # shellcheck source=/dev/null
    (source /etc/os-release && echo "$VERSION_CODENAME")
}

# with_lock FOLDER COMMAND... lets scripts that run side by side take turns at a folder, which it makes.
with_lock() {
    mkdir -p "$1"
    {
        flock 9
        "${@:2}"
    } 9>"$1/.lock"
}

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu; going on as if it had the equals of: $*" >&2
        return
    fi
    local package installed missing=() as_root=()
    installed=$(dpkg-query -W -f '${Package}:${db:Status-Status}\n')
    for package; do
        grep -qxF "$package:installed" <<<"$installed" || [[ " ${missing[*]} " == *" $package "* ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing missing packages: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq || echo "Some package lists could not be updated; trying anyway" >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Where ccache is installed, every build goes through it. Its keys leave out where the checkout is, and come from the
# compiler's own list of headers, which works for nvcc too and spares a second pass of the preprocessor.
use_compiler_cache() {
    command -v ccache >/dev/null || return 0
    export CCACHE_DIR=$CACHE/ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
    export CMAKE_{C,CXX,CUDA}_COMPILER_LAUNCHER=ccache
}

# configure FOLDER [CMAKE OPTION...]. A folder that exists keeps its generator.
configure() {
    use_compiler_cache
    CMAKE_GENERATOR=Ninja with_lock "$1" cmake -S . -B "$1" --log-level=NOTICE "${@:2}" >&2
}

# compile FOLDER [TARGET]
compile() {
    with_lock "$1" env "$HUGE_PAGES" cmake --build "$1" --parallel "$(nproc)" ${2:+--target "$2"} >&2
}

# build FOLDER [CMAKE OPTION...]
build() {
    configure "$@"
    compile "$1"
}

# The files of the working tree that git does not ignore. The index still lists one whose deletion is not staged.
project_files() {
    git ls-files --cached --others --exclude-standard "$@" | while IFS= read -r file; do
        [[ ! -e $file ]] || echo "$file"
    done
}

# make_python FOLDER REQUIREMENTS...
make_python() {
    [[ ! -e $1/complete ]] || return 0
    local files=("${@:2}")
    python3 -m venv --clear "$1/venv"
    "$1/venv/bin/pip" install --quiet --no-compile --prefer-binary --disable-pip-version-check "${files[@]/#/--requirement=}" >&2
    touch "$1/complete"
}

# Puts first on the PATH a Python that has the packages of the named requirements files.
use_python() {
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv
    local folder
    folder=$CACHE/python-$({ python3 -VV && cat "$@"; } | digest)
    with_lock "$folder" make_python "$folder" "$@"
    PATH=$folder/venv/bin:$PATH
}

# Runs a command with its addresses not randomised, where the system allows that.
with_fixed_addresses() {
    if setarch -R true 2>/dev/null; then setarch -R "$@"; else "$@"; fi
}
