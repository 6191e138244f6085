# From the project's root:
#   docker build -f docker/Dockerfile -t warpmill .
#   docker run --gpus all -p 8080:8080 warpmill
# NVIDIA publishes both images for x86-64 and for Arm, so the same recipe serves either host.
ARG BUILD_IMAGE=nvidia/cuda:13.0.2-devel-ubuntu24.04
ARG RUN_IMAGE=nvidia/cuda:13.0.2-base-ubuntu24.04

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY scripts/common.sh scripts/
RUN bash -c 'source scripts/common.sh && install_packages "${PACKAGING_PACKAGES[@]}"'
COPY . .
ARG CUDAARCHS
RUN scripts/package -DWARPMILL_REQUIRE_CUDA=ON
RUN mkdir /nvrtc && cp --no-dereference /usr/local/cuda/lib64/libnvrtc.so.* /usr/local/cuda/lib64/libnvrtc-builtins.so.* /nvrtc

# The package knows which libraries it needs, and the CUDA runtime is linked in. NVRTC compiles users' models.
# The two fonts are for South and East Asian names in pictures.
FROM ${RUN_IMAGE}
COPY --from=build /src/dist/*.deb /tmp/
COPY --from=build /nvrtc /usr/local/lib/
RUN ldconfig \
    && useradd --uid 10001 --user-group --home-dir /data --no-create-home --shell /usr/sbin/nologin warpmill \
    && install --directory --owner=warpmill --group=warpmill --mode=0700 /data \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends /tmp/*.deb curl \
        fonts-noto-ui-core fonts-wqy-microhei \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/*
COPY docker/healthcheck /usr/local/bin/

ENV WARPMILLD_HOST=0.0.0.0 WARPMILLD_DATA_DIR=/data
USER 10001:10001
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s CMD ["healthcheck"]
ENTRYPOINT ["warpmilld"]
