// The Tensor Tiling Library: cuts tensors in global memory into tiles, and moves them through local memory.
//
// Every work-item of a group makes the same calls with the same arguments. The calls hold all the barriers that the
// transfers need, so a kernel only has to share out the work on each tile.
#pragma once

#include "TTL_pipeline_schemes.h"
