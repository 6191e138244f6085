add_executable(nested-mandelbrot mandelbrot.cu)
target_include_directories(nested-mandelbrot PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(nested-mandelbrot PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
