// Compiles the file PAR_KERNELS. For the architecture of a placeholder, the code object stays empty.
#if !defined(__HIP_DEVICE_COMPILE__) || PAR_IS_COMPILED_IN
#include PAR_KERNELS
#endif
