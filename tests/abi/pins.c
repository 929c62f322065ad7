/* The ABI's numbers on a 64-bit machine. A release may add lines, and raise the size of a struct that grows.
 */
#include <par/par.h>
#include <par/plugin.h>

#define PIN(name, condition) typedef char pinned_##name[(condition) ? 1 : -1]
#define FIELD_SIZE(type, field) sizeof(((type*)0)->field)
#define FIELD(type, field, offset, size) \
    PIN(type##_##field, offsetof(type, field) == (offset) && FIELD_SIZE(type, field) == (size))
#define ENDS(type, size) PIN(type, sizeof(type) == (size))
/* A struct that grows is told from its older self by its size, so it may not end in padding. */
#define GROWS_AFTER(type, field) \
    PIN(end_of_##type, sizeof(type) == offsetof(type, field) + FIELD_SIZE(type, field))
#define VALUE(name, value) PIN(name##_value, (name) == (value))

/* NOLINTBEGIN(bugprone-sizeof-expression): the size of a pointer field is meant */
FIELD(par_array, data, 0, 8);
FIELD(par_array, size, 8, 8);
FIELD(par_array, stride, 16, 8);
FIELD(par_array, type, 24, 4);
FIELD(par_array, space, 28, 4);
ENDS(par_array, 32);

FIELD(par_view, struct_size, 0, 8);
FIELD(par_view, columns, 8, 8);
FIELD(par_view, count, 16, 8);
FIELD(par_view, map, 24, 8);
FIELD(par_view, types, 32, 8);
FIELD(par_view, type_count, 40, 8);
FIELD(par_view, first, 48, 8);
FIELD(par_view, size, 56, 8);
FIELD(par_view, descending, 64, 8);
FIELD(par_view, constant, 72, 8);
FIELD(par_view, indices, 80, 32);
ENDS(par_view, 112);
GROWS_AFTER(par_view, indices);

FIELD(par_reduction, op, 0, 8);
FIELD(par_reduction, total, 8, 32);
FIELD(par_reduction, position, 40, 32);
ENDS(par_reduction, 72);
VALUE(PAR_MOST_REDUCTIONS, 32);

FIELD(par_backend_info, struct_size, 0, 8);
FIELD(par_backend_info, name, 8, 8);
FIELD(par_backend_info, file, 16, 8);
FIELD(par_backend_info, version, 24, 8);
FIELD(par_backend_info, reason, 32, 8);
FIELD(par_backend_info, remedy, 40, 8);
FIELD(par_backend_info, priority, 48, 4);
FIELD(par_backend_info, threads, 52, 4);
FIELD(par_backend_info, device_names, 56, 8);
FIELD(par_backend_info, device_count, 64, 4);
FIELD(par_backend_info, parts, 68, 4);
ENDS(par_backend_info, 72);
GROWS_AFTER(par_backend_info, parts);

FIELD(par_allocator, struct_size, 0, 8);
FIELD(par_allocator, allocate, 8, 8);
FIELD(par_allocator, release, 16, 8);
FIELD(par_allocator, user, 24, 8);
FIELD(par_allocator, flags, 32, 8);
ENDS(par_allocator, 40);
GROWS_AFTER(par_allocator, flags);

FIELD(par_options, struct_size, 0, 8);
FIELD(par_options, backend, 8, 8);
FIELD(par_options, host_backend, 16, 8);
FIELD(par_options, stream, 24, 8);
FIELD(par_options, threads, 32, 4);
FIELD(par_options, strict, 36, 4);
FIELD(par_options, deterministic, 40, 4);
FIELD(par_options, asynchronous, 44, 4);
FIELD(par_options, allocator, 48, 8);
ENDS(par_options, 56);
GROWS_AFTER(par_options, allocator);

FIELD(par_context_info, struct_size, 0, 8);
FIELD(par_context_info, backend, 8, 8);
FIELD(par_context_info, host_backend, 16, 8);
FIELD(par_context_info, instruction_set, 24, 8);
FIELD(par_context_info, scratch_bytes, 32, 8);
FIELD(par_context_info, threads, 40, 4);
FIELD(par_context_info, strict, 44, 4);
FIELD(par_context_info, deterministic, 48, 4);
FIELD(par_context_info, asynchronous, 52, 4);
FIELD(par_context_info, scratch_limit, 56, 8);
ENDS(par_context_info, 64);
GROWS_AFTER(par_context_info, scratch_limit);

FIELD(par_array_info, struct_size, 0, 8);
FIELD(par_array_info, size, 8, 8);
FIELD(par_array_info, count, 16, 4);
FIELD(par_array_info, space, 20, 4);
FIELD(par_array_info, computed, 24, 8);
FIELD(par_array_info, permuted, 32, 8);
FIELD(par_array_info, descending, 40, 8);
FIELD(par_array_info, columns, 48, 2048);
ENDS(par_array_info, 2096);
GROWS_AFTER(par_array_info, columns);

FIELD(par_op_info, struct_size, 0, 8);
FIELD(par_op_info, text, 8, 8);
FIELD(par_op_info, values_hash, 16, 8);
ENDS(par_op_info, 24);
GROWS_AFTER(par_op_info, values_hash);

FIELD(par_fold_info, struct_size, 0, 8);
FIELD(par_fold_info, count, 8, 4);
FIELD(par_fold_info, has_init, 12, 4);
FIELD(par_fold_info, builtins, 16, 256);
FIELD(par_fold_info, accumulators, 272, 256);
FIELD(par_fold_info, init, 528, 512);
FIELD(par_fold_info, leaf_size, 1040, 8);
ENDS(par_fold_info, 1048);
GROWS_AFTER(par_fold_info, leaf_size);

FIELD(par_device_info, struct_size, 0, 8);
FIELD(par_device_info, backend, 8, 8);
FIELD(par_device_info, name, 16, 8);
FIELD(par_device_info, index, 24, 4);
FIELD(par_device_info, space, 28, 4);
ENDS(par_device_info, 32);
GROWS_AFTER(par_device_info, space);

FIELD(par_executor, struct_size, 0, 8);
FIELD(par_executor, run, 8, 8);
FIELD(par_executor, default_threads, 16, 8);
FIELD(par_executor, max_threads, 24, 8);
ENDS(par_executor, 32);
GROWS_AFTER(par_executor, max_threads);

FIELD(par_queue, struct_size, 0, 8);
FIELD(par_queue, stream, 8, 8);
FIELD(par_queue, device, 16, 4);
FIELD(par_queue, flags, 20, 4);
FIELD(par_queue, allocator, 24, 8);
ENDS(par_queue, 32);
GROWS_AFTER(par_queue, allocator);

FIELD(par_memory, struct_size, 0, 8);
FIELD(par_memory, device_count, 8, 8);
FIELD(par_memory, allocate, 16, 8);
FIELD(par_memory, release, 24, 8);
FIELD(par_memory, copy, 32, 8);
FIELD(par_memory, wait, 40, 8);
FIELD(par_memory, copy_strided, 48, 8);
FIELD(par_memory, device_name, 56, 8);
FIELD(par_memory, current_device, 64, 8);
FIELD(par_memory, locate, 72, 8);
FIELD(par_memory, trim, 80, 8);
FIELD(par_memory, bytes_per_second, 88, 8);
FIELD(par_memory, best_device, 96, 8);
FIELD(par_memory, shares_host_memory, 104, 8);
FIELD(par_memory, flags, 112, 8);
FIELD(par_memory, owns, 120, 8);
FIELD(par_memory, pin, 128, 8);
FIELD(par_memory, unpin, 136, 8);
FIELD(par_memory, copy_threads, 144, 8);
FIELD(par_memory, is_capturing, 152, 8);
ENDS(par_memory, 160);
GROWS_AFTER(par_memory, is_capturing);

FIELD(par_value, bits, 0, 8);
FIELD(par_value, type, 8, 4);
ENDS(par_value, 16);

FIELD(par_operation, struct_size, 0, 8);
FIELD(par_operation, kind, 8, 4);
FIELD(par_operation, builtin, 12, 4);
FIELD(par_operation, id, 16, 8);
FIELD(par_operation, input_reads, 24, 8);
FIELD(par_operation, input_count, 32, 8);
FIELD(par_operation, values, 40, 8);
FIELD(par_operation, value_count, 48, 8);
FIELD(par_operation, core_data, 56, 8);
FIELD(par_operation, uses, 64, 8);
FIELD(par_operation, results, 72, 8);
FIELD(par_operation, result_count, 80, 8);
ENDS(par_operation, 88);
GROWS_AFTER(par_operation, result_count);

FIELD(par_operand, struct_size, 0, 8);
FIELD(par_operand, columns, 8, 8);
FIELD(par_operand, column_count, 16, 8);
FIELD(par_operand, size, 24, 8);
FIELD(par_operand, map, 32, 8);
ENDS(par_operand, 40);
GROWS_AFTER(par_operand, map);

FIELD(par_map_operands, struct_size, 0, 8);
FIELD(par_map_operands, in, 8, 8);
FIELD(par_map_operands, out, 16, 8);
FIELD(par_map_operands, indices, 24, 8);
FIELD(par_map_operands, constant, 32, 8);
ENDS(par_map_operands, 40);
GROWS_AFTER(par_map_operands, constant);

FIELD(par_fold_operands, struct_size, 0, 8);
FIELD(par_fold_operands, results, 8, 4);
FIELD(par_fold_operands, in, 16, 8);
FIELD(par_fold_operands, out, 24, 8);
FIELD(par_fold_operands, offsets, 32, 8);
FIELD(par_fold_operands, keys, 40, 8);
FIELD(par_fold_operands, keys_out, 48, 8);
FIELD(par_fold_operands, empty_total, 56, 8);
FIELD(par_fold_operands, count, 64, 8);
FIELD(par_fold_operands, builtins, 72, 8);
ENDS(par_fold_operands, 80);
GROWS_AFTER(par_fold_operands, builtins);

FIELD(par_group_operands, struct_size, 0, 8);
FIELD(par_group_operands, in, 8, 8);
FIELD(par_group_operands, out, 16, 8);
FIELD(par_group_operands, builtins, 24, 8);
ENDS(par_group_operands, 32);
GROWS_AFTER(par_group_operands, builtins);

FIELD(par_forall_operands, struct_size, 0, 8);
FIELD(par_forall_operands, arrays, 8, 8);
FIELD(par_forall_operands, totals, 16, 8);
FIELD(par_forall_operands, fault, 24, 8);
ENDS(par_forall_operands, 32);
GROWS_AFTER(par_forall_operands, fault);

FIELD(par_sort_operands, struct_size, 0, 8);
FIELD(par_sort_operands, in, 8, 8);
FIELD(par_sort_operands, keys, 16, 8);
FIELD(par_sort_operands, values, 24, 8);
FIELD(par_sort_operands, indices, 32, 8);
FIELD(par_sort_operands, offsets, 40, 8);
ENDS(par_sort_operands, 48);
GROWS_AFTER(par_sort_operands, offsets);

FIELD(par_select_operands, struct_size, 0, 8);
FIELD(par_select_operands, keeps_rejects, 8, 4);
FIELD(par_select_operands, in, 16, 8);
FIELD(par_select_operands, out, 24, 8);
FIELD(par_select_operands, test, 32, 8);
FIELD(par_select_operands, keys, 40, 8);
FIELD(par_select_operands, count, 48, 8);
ENDS(par_select_operands, 56);
GROWS_AFTER(par_select_operands, count);

FIELD(par_scatter_operands, struct_size, 0, 8);
FIELD(par_scatter_operands, in, 8, 8);
FIELD(par_scatter_operands, out, 16, 8);
FIELD(par_scatter_operands, indices, 24, 8);
FIELD(par_scatter_operands, edges, 32, 8);
FIELD(par_scatter_operands, low, 40, 8);
FIELD(par_scatter_operands, high, 48, 8);
ENDS(par_scatter_operands, 56);
GROWS_AFTER(par_scatter_operands, high);

FIELD(par_search_operands, struct_size, 0, 8);
FIELD(par_search_operands, bound, 8, 4);
FIELD(par_search_operands, sorted, 16, 8);
FIELD(par_search_operands, needles, 24, 8);
FIELD(par_search_operands, out, 32, 8);
ENDS(par_search_operands, 40);
GROWS_AFTER(par_search_operands, out);

FIELD(par_merge_operands, struct_size, 0, 8);
FIELD(par_merge_operands, a_keys, 8, 8);
FIELD(par_merge_operands, b_keys, 16, 8);
FIELD(par_merge_operands, keys_out, 24, 8);
FIELD(par_merge_operands, a_values, 32, 8);
FIELD(par_merge_operands, b_values, 40, 8);
FIELD(par_merge_operands, values_out, 48, 8);
FIELD(par_merge_operands, count, 56, 8);
FIELD(par_merge_operands, keeps, 64, 8);
ENDS(par_merge_operands, 72);
GROWS_AFTER(par_merge_operands, keeps);

FIELD(par_request, struct_size, 0, 8);
FIELD(par_request, algorithm, 8, 4);
FIELD(par_request, flags, 12, 4);
FIELD(par_request, size, 16, 8);
FIELD(par_request, inputs, 24, 8);
FIELD(par_request, input_count, 32, 8);
FIELD(par_request, outputs, 40, 8);
FIELD(par_request, output_count, 48, 8);
FIELD(par_request, map, 56, 8);
FIELD(par_request, combine, 64, 8);
FIELD(par_request, init, 72, 8);
FIELD(par_request, queue, 80, 8);
FIELD(par_request, order, 88, 4);
FIELD(par_request, threads, 92, 4);
FIELD(par_request, family, 96, 8);
FIELD(par_request, operands, 104, 8);
FIELD(par_request, has_bad_data, 112, 8);
FIELD(par_request, count_on_device, 120, 8);
ENDS(par_request, 128);
GROWS_AFTER(par_request, count_on_device);

FIELD(par_algorithms, struct_size, 0, 8);
FIELD(par_algorithms, flags, 8, 8);
FIELD(par_algorithms, estimate, 16, 8);
FIELD(par_algorithms, sort, 24, 8);
FIELD(par_algorithms, argsort, 32, 8);
FIELD(par_algorithms, inclusive_scan, 40, 8);
FIELD(par_algorithms, exclusive_scan, 48, 8);
FIELD(par_algorithms, reduce, 56, 8);
FIELD(par_algorithms, transform, 64, 8);
FIELD(par_algorithms, gather, 72, 8);
FIELD(par_algorithms, scatter, 80, 8);
FIELD(par_algorithms, run, 88, 8);
FIELD(par_algorithms, capabilities, 96, 8);
ENDS(par_algorithms, 104);
GROWS_AFTER(par_algorithms, capabilities);

FIELD(par_core, struct_size, 0, 8);
FIELD(par_core, abi, 8, 4);
FIELD(par_core, version, 16, 8);
FIELD(par_core, log, 24, 8);
FIELD(par_core, fail, 32, 8);
FIELD(par_core, cache_folder, 40, 8);
FIELD(par_core, type_size, 48, 8);
FIELD(par_core, source, 56, 8);
FIELD(par_core, map_block, 64, 8);
FIELD(par_core, reduce_block, 72, 8);
FIELD(par_core, scan_block, 80, 8);
ENDS(par_core, 88);
GROWS_AFTER(par_core, scan_block);

FIELD(par_plugin, struct_size, 0, 8);
FIELD(par_plugin, abi, 8, 4);
FIELD(par_plugin, priority, 12, 4);
FIELD(par_plugin, version, 16, 8);
FIELD(par_plugin, flags, 24, 8);
FIELD(par_plugin, probe, 32, 8);
FIELD(par_plugin, executor, 40, 8);
FIELD(par_plugin, memory, 48, 8);
FIELD(par_plugin, algorithms, 56, 8);
ENDS(par_plugin, 64);
GROWS_AFTER(par_plugin, algorithms);
/* NOLINTEND(bugprone-sizeof-expression) */

VALUE(PAR_I8, 1);
VALUE(PAR_U8, 2);
VALUE(PAR_I16, 3);
VALUE(PAR_U16, 4);
VALUE(PAR_I32, 5);
VALUE(PAR_U32, 6);
VALUE(PAR_I64, 7);
VALUE(PAR_U64, 8);
VALUE(PAR_F32, 9);
VALUE(PAR_F64, 10);
VALUE(PAR_F16, 11);
VALUE(PAR_BF16, 12);
VALUE(PAR_BOOL, 13);
VALUE(PAR_VIEW, 14);

VALUE(PAR_ANY_SIZE, 0xffffffffffffffff);
VALUE(PAR_MOST_COLUMNS, 64);
VALUE(PAR_DEEPEST_VIEW, 32);
VALUE(PAR_ANY_ORDER, 1);

VALUE(PAR_PART_EXECUTOR, 1);
VALUE(PAR_PART_MEMORY, 2);
VALUE(PAR_PART_ALGORITHMS, 4);

VALUE(PAR_OFF, -1);
VALUE(PAR_DEFAULT, 0);
VALUE(PAR_ON, 1);

VALUE(PAR_LOG_OFF, 0);
VALUE(PAR_LOG_ERROR, 1);
VALUE(PAR_LOG_WARN, 2);
VALUE(PAR_LOG_INFO, 3);
VALUE(PAR_LOG_DEBUG, 4);

VALUE(PAR_OP_SUM, 1);
VALUE(PAR_OP_PRODUCT, 2);
VALUE(PAR_OP_MIN, 3);
VALUE(PAR_OP_MAX, 4);
VALUE(PAR_OP_BIT_AND, 5);
VALUE(PAR_OP_BIT_OR, 6);
VALUE(PAR_OP_BIT_XOR, 7);

VALUE(PAR_TO_DEVICE, 1);
VALUE(PAR_TO_HOST, 2);
VALUE(PAR_ON_DEVICE, 3);

VALUE(PAR_FOR_ARRAY, 1);
VALUE(PAR_FOR_STAGING, 2);

VALUE(PAR_OPERATION_BUILTIN, 1);
VALUE(PAR_OPERATION_CONVERSION, 2);
VALUE(PAR_OPERATION_EXPRESSION, 3);

VALUE(PAR_READ_BY_VALUE, 1);
VALUE(PAR_READ_BY_INDEX, 2);
VALUE(PAR_READ_AND_WRITE, 4);

VALUE(PAR_USES_F32, 1);
VALUE(PAR_USES_F64, 2);
VALUE(PAR_USES_F32_DIVISION, 4);

VALUE(PAR_CAN_MAP, 0x1);
VALUE(PAR_CAN_FOLD, 0x2);
VALUE(PAR_CAN_SORT, 0x4);
VALUE(PAR_CAN_SELECT, 0x8);
VALUE(PAR_CAN_SCATTER, 0x10);
VALUE(PAR_CAN_SEARCH, 0x20);
VALUE(PAR_CAN_MERGE, 0x40);
VALUE(PAR_CAN_GROUP, 0x80);
VALUE(PAR_CAN_FORALL, 0x100);
VALUE(PAR_CAN_INTEGERS, 0x10000);
VALUE(PAR_CAN_F32, 0x20000);
VALUE(PAR_CAN_F64, 0x40000);
VALUE(PAR_CAN_RECORDS, 0x80000);
VALUE(PAR_CAN_EXPRESSIONS, 0x100000000);
VALUE(PAR_CAN_INDEXED_READS, 0x200000000);
VALUE(PAR_CAN_MATH_FUNCTIONS, 0x400000000);
VALUE(PAR_CAN_REPEATED_INDICES, 0x1000000000000);
VALUE(PAR_CAN_VIEWS, 0x2000000000000);
VALUE(PAR_CAN_SETS, 0x4000000000000);
VALUE(PAR_ALGORITHMS_CHECK_DATA, 4);
VALUE(PAR_ALGORITHMS_COUNT_ON_DEVICE, 8);
VALUE(PAR_ALLOCATOR_STREAM_ORDERED, 1);
VALUE(PAR_QUEUE_CAPTURING, 1);
VALUE(PAR_MEMORY_USES_ALLOCATOR, 1);
VALUE(PAR_MEMORY_FAILS_FOR_GOOD, 2);
VALUE(PAR_KEEP_PAIRED, 1);
VALUE(PAR_KEEP_REST_OF_A, 2);
VALUE(PAR_KEEP_REST_OF_B, 4);

VALUE(PAR_FOLD_TOTALS, 1);
VALUE(PAR_FOLD_INCLUSIVE, 2);
VALUE(PAR_FOLD_EXCLUSIVE, 3);
VALUE(PAR_FOLD_LENGTHS, 4);
VALUE(PAR_FOLD_POSITION, 5);
VALUE(PAR_FOLD_MIN_AND_MAX, 6);
VALUE(PAR_LOWER_BOUND, 1);
VALUE(PAR_UPPER_BOUND, 2);

VALUE(PAR_ALGORITHM_SORT, 1);
VALUE(PAR_ALGORITHM_ARGSORT, 2);
VALUE(PAR_ALGORITHM_INCLUSIVE_SCAN, 3);
VALUE(PAR_ALGORITHM_EXCLUSIVE_SCAN, 4);
VALUE(PAR_ALGORITHM_REDUCE, 5);
VALUE(PAR_ALGORITHM_TRANSFORM, 6);
VALUE(PAR_ALGORITHM_GATHER, 7);
VALUE(PAR_ALGORITHM_SCATTER, 8);

VALUE(PAR_REQUEST_DETERMINISTIC, 1);

VALUE(PAR_ALGORITHMS_TAKE_STRIDES, 1);
VALUE(PAR_ALGORITHMS_KEEP_FLOAT_ORDER, 2);

VALUE(PAR_PLUGIN_FORK_SAFE, 1);

VALUE(PAR_ASCENDING, 0);
VALUE(PAR_DESCENDING, 1);

VALUE(PAR_OK, 0);
VALUE(PAR_ERROR_ARGUMENT, 1);
VALUE(PAR_ERROR_EXPRESSION, 2);
VALUE(PAR_ERROR_INDEX, 3);
VALUE(PAR_ERROR_UNAVAILABLE, 4);
VALUE(PAR_ERROR_UNSUPPORTED, 5);
VALUE(PAR_ERROR_MEMORY, 6);
VALUE(PAR_ERROR_DEVICE, 7);
VALUE(PAR_ERROR_CALLBACK, 8);
VALUE(PAR_ERROR_INTERNAL, 9);
VALUE(PAR_ERROR_CAPACITY, 10);

VALUE(PAR_LAYOUT_RIGHT, 0);
VALUE(PAR_LAYOUT_LEFT, 1);

PIN(plugin_abi, PAR_PLUGIN_ABI == 1);
PIN(record_code, PAR_RECORD(12) == 0x8000000cU);
