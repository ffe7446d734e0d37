# The CUDA releases that a runner installs, from https://developer.download.nvidia.com/compute/cuda/redist/.
default: 13.3
oldest: 11.5
# The last update of each version that has one. Source: the release list of the Jimver/cuda-toolkit action.
updates: {11.5: 2, 11.6: 2, 11.7: 1, 12.0: 1, 12.1: 1, 12.2: 2, 12.3: 2, 12.4: 1, 12.5: 1, 12.6: 3, 12.8: 1, 12.9: 1,
  13.0: 2, 13.1: 1}
