// The ELF note that describes a worker to the gate. Its text has a line for each field of hip::Worker.
#pragma once

// With its terminator it is a multiple of 4 bytes, so the text follows it with no padding.
#define PAR_HIP_NOTE_NAME "libpar-hip1"
