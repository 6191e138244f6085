/* Stand-in for NVRTC, built as a library of the same name. It hands a generated kernel to the host's compiler, with the
 * emulator's headers, and gives back the shared library that libraries.cpp loads. It runs in the server's child
 * process. */
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace
{

namespace fs = std::filesystem;

struct program {
    fs::path folder;
    std::string image, log;
};

void write(const fs::path &path, const std::string &text)
{
    fs::create_directories(path.parent_path());
    std::ofstream(path) << text;
}

std::string read(const fs::path &path)
{
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

} // namespace

extern "C" {

int nvrtcGetNumSupportedArchs(int *count)
{
    *count = 1;
    return 0;
}

int nvrtcGetSupportedArchs(int *known)
{
    known[0] = 90;
    return 0;
}

int nvrtcCreateProgram(program **made, const char *source, const char *name, int headers, const char **texts,
                       const char **names)
{
    std::string folder = fs::temp_directory_path() / "warpmill-nvrtc-XXXXXX";
    if (!mkdtemp(folder.data()))
        return 1;
    *made = new program{folder};
    for (int i = 0; i < headers; i++)
        write((*made)->folder / names[i], texts[i]);
    write((*made)->folder / "model.cpp",
          std::string("#include <cuda_runtime.h>\n") + source +
              "extern \"C\" const emulated_kernel wm_generated_entry = emulator::entry_of<wm_generated>();\n");
    return 0;
}

int nvrtcCompileProgram(program *p, int count, const char **options)
{
    fs::current_path(p->folder);
    const int status =
        std::system(WM_HOST_COMPILER " -std=c++17 -shared -fPIC -ffp-contract=off -I. -I" WM_EMULATOR_HEADERS
                                     " model.cpp -o model.so 2>log");
    const std::string library = read("model.so");
    const uint64_t bytes = library.size();
    p->image = std::string(reinterpret_cast<const char *>(&bytes), sizeof bytes) + library;
    p->log = read("log");
    fs::remove_all(p->folder);
    return status != 0;
}

int nvrtcGetPTXSize(program *p, size_t *bytes)
{
    *bytes = p->image.size();
    return 0;
}

int nvrtcGetPTX(program *p, char *to)
{
    p->image.copy(to, p->image.size());
    return 0;
}

int nvrtcGetProgramLogSize(program *p, size_t *bytes)
{
    *bytes = p->log.size();
    return 0;
}

int nvrtcGetProgramLog(program *p, char *to)
{
    p->log.copy(to, p->log.size());
    return 0;
}
}
