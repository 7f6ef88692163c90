// A pair of halves is one value from its load, round the loop, to its store.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half2 *p) {
    half2 x = *p;
#pragma nounroll
    for (int i = 0; i < 100; i++) x = x * x - x;
    *p = x;
}

// Expected:
// OpCapability Shader
// OpCapability Float16
// OpCapability Int64
// OpCapability Int16
// OpCapability Int8
// OpCapability StorageBuffer16BitAccess
// OpCapability StorageBuffer8BitAccess
// OpCapability DenormPreserve
// OpCapability SignedZeroInfNanPreserve
// OpCapability VulkanMemoryModel
// OpCapability VulkanMemoryModelDeviceScope
// OpCapability PhysicalStorageBufferAddresses
// %1 = OpExtInstImport "GLSL.std.450"
// OpMemoryModel PhysicalStorageBuffer64 Vulkan
// OpEntryPoint GLCompute %2 "main" %25 %gl_GlobalInvocationID
// OpExecutionMode %2 SignedZeroInfNanPreserve 16
// OpExecutionMode %2 SignedZeroInfNanPreserve 32
// OpExecutionMode %2 DenormPreserve 32
// OpDecorate %4 SpecId 0
// OpDecorate %5 SpecId 1
// OpDecorate %6 SpecId 2
// OpDecorate %gl_WorkGroupSize BuiltIn WorkgroupSize
// OpDecorate %17 SpecId 3
// OpDecorate %_arr_uint_uint_6 ArrayStride 4
// OpDecorate %_struct_23 Block
// OpMemberDecorate %_struct_23 0 Offset 0
// OpDecorate %gl_GlobalInvocationID BuiltIn GlobalInvocationId
// OpDecorate %60 NoContraction
// %uint = OpTypeInt 32 0
// %4 = OpSpecConstant %uint 1
// %5 = OpSpecConstant %uint 1
// %6 = OpSpecConstant %uint 1
// %v3uint = OpTypeVector %uint 3
// %gl_WorkGroupSize = OpSpecConstantComposite %v3uint %4 %5 %6
// %17 = OpSpecConstant %uint 1
// %uint_0 = OpConstant %uint 0
// %bool = OpTypeBool
// %uint_6 = OpConstant %uint 6
// %_arr_uint_uint_6 = OpTypeArray %uint %uint_6
// %_struct_23 = OpTypeStruct %_arr_uint_uint_6
// %_ptr_PushConstant__struct_23 = OpTypePointer PushConstant %_struct_23
// %25 = OpVariable %_ptr_PushConstant__struct_23 PushConstant
// %_ptr_PushConstant_uint = OpTypePointer PushConstant %uint
// %uint_5 = OpConstant %uint 5
// %_ptr_Input_v3uint = OpTypePointer Input %v3uint
// %gl_GlobalInvocationID = OpVariable %_ptr_Input_v3uint Input
// %uint_1 = OpConstant %uint 1
// %v2uint = OpTypeVector %uint 2
// %ulong = OpTypeInt 64 0
// %_ptr_PhysicalStorageBuffer_uint = OpTypePointer PhysicalStorageBuffer %uint
// %half = OpTypeFloat 16
// %v2half = OpTypeVector %half 2
// %uint_100 = OpConstant %uint 100
// %void = OpTypeVoid
// %69 = OpTypeFunction %void
// %2 = OpFunction %void None %69
// %9 = OpLabel
// %20 = OpIEqual %bool %17 %uint_0
// %28 = OpAccessChain %_ptr_PushConstant_uint %25 %uint_0 %uint_5
// %29 = OpLoad %uint %28
// %32 = OpLoad %v3uint %gl_GlobalInvocationID
// %33 = OpCompositeExtract %uint %32 0
// %34 = OpUGreaterThanEqual %bool %33 %29
// %35 = OpLogicalAnd %bool %20 %34
// OpSelectionMerge %16 None
// OpBranchConditional %35 %10 %11
// %10 = OpLabel
// OpReturn
// %11 = OpLabel
// %36 = OpAccessChain %_ptr_PushConstant_uint %25 %uint_0 %uint_0
// %37 = OpLoad %uint %36
// %39 = OpAccessChain %_ptr_PushConstant_uint %25 %uint_0 %uint_1
// %40 = OpLoad %uint %39
// %42 = OpCompositeConstruct %v2uint %37 %40
// %44 = OpBitcast %ulong %42
// %46 = OpConvertUToPtr %_ptr_PhysicalStorageBuffer_uint %44
// %47 = OpLoad %uint %46 Aligned 4
// %50 = OpBitcast %v2half %47
// %51 = OpCompositeExtract %half %50 0
// %52 = OpCompositeExtract %half %50 1
// OpBranch %12
// %12 = OpLabel
// %53 = OpPhi %uint %uint_0 %11 %63 %14
// %54 = OpPhi %v2half %50 %11 %60 %14
// %55 = OpCompositeExtract %half %54 0
// %56 = OpCompositeExtract %half %54 1
// OpLoopMerge %15 %14 DontUnroll
// OpBranch %13
// %13 = OpLabel
// %57 = OpFNegate %v2half %54
// %58 = OpCompositeExtract %half %57 0
// %59 = OpCompositeExtract %half %57 1
// %60 = OpExtInst %v2half %1 Fma %54 %54 %57
// %61 = OpCompositeExtract %half %60 0
// %62 = OpCompositeExtract %half %60 1
// %63 = OpIAdd %uint %53 %uint_1
// %65 = OpIEqual %bool %63 %uint_100
// OpBranchConditional %65 %15 %14
// %14 = OpLabel
// OpBranch %12
// %15 = OpLabel
// %66 = OpBitcast %uint %60
// %67 = OpConvertUToPtr %_ptr_PhysicalStorageBuffer_uint %44
// OpStore %67 %66 Aligned 4
// OpReturn
// %16 = OpLabel
// OpUnreachable
// OpFunctionEnd
// ; k: Argument(0) is pushed at 0, in 8 bytes
// ; k: Shape is pushed at 8, in 16 bytes
// ; k: reads and writes argument 0
