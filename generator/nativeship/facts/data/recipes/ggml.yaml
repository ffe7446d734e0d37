min-api: {vulkan: 28}
rules:
  - defines: {GGML_NATIVE: OFF}
  - {match: {backend: opencl}, defines: {GGML_OPENCL: ON}}
  - {match: {backend: vulkan}, defines: {GGML_VULKAN: ON}}
  - {match: {backend: cuda}, defines: {GGML_CUDA: ON}}
  - {match: {backend: metal}, defines: {GGML_METAL: ON}}
