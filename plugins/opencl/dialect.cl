#define PAR_DIALECT
#pragma OPENCL FP_CONTRACT OFF
typedef char par_i8;
typedef uchar par_u8;
typedef short par_i16;
typedef ushort par_u16;
typedef int par_i32;
typedef uint par_u32;
typedef long par_i64;
typedef ulong par_u64;
typedef float par_f32;
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double par_f64;
#endif
#define PAR_KERNEL __kernel __attribute__((reqd_work_group_size(PAR_GROUP_SIZE, 1, 1)))
// PoCL 3.1 gives a function that is not inlined other local memory than its kernel's.
#define PAR_FUNCTION static inline __attribute__((always_inline))
#define PAR_GLOBAL __global
#define PAR_LOCAL __local
#define PAR_SHARED __local
#define PAR_THREAD ((int)get_local_id(0))
#define PAR_GROUP ((par_i64)get_group_id(0))
#define PAR_GROUPS ((par_i64)get_num_groups(0))
// A scan in place writes what other threads have read.
#define PAR_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define PAR_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define PAR_FENCE() mem_fence(CLK_GLOBAL_MEM_FENCE)
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#define PAR_COMPARE_EXCHANGE_32 atomic_cmpxchg
#define PAR_COMPARE_EXCHANGE_64 atom_cmpxchg
#define PAR_ATOMIC_ADD_32 atomic_add
#define PAR_ATOMIC_ADD_64 atom_add
#define PAR_ATOMIC_MIN_32 atomic_min
#define PAR_ATOMIC_MAX_32 atomic_max
#define PAR_ATOMIC_AND_32 atomic_and
#define PAR_ATOMIC_OR_32 atomic_or
#define PAR_ATOMIC_EXCHANGE_32 atomic_xchg
#define PAR_ATOMIC_EXCHANGE_64 atom_xchg
// OpenCL promises no forward progress between work-groups.
#define PAR_CAN_WAIT 0
#define PAR_LOAD_RELAXED(place) (*(place))
#define PAR_STORE_RELAXED(place, x) (*(place) = (x))
#define PAR_SLEEP()
#define PAR_MATH_F32(name) name
#define PAR_MATH_F64(name) name
#define PAR_POPCOUNT(x) popcount(x)
#define PAR_CLZ(x) clz(x)
#define PAR_CLZ32(x) clz((int)(x))
