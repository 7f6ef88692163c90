// Under GLSL's memory model, what a fence must order is declared coherent.
// Run: --device memory_model=false

kernel void k(global int *p, volatile global int *flag) {
    *p = 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    *flag = 1;
}

// Expected:
// OpCapability Shader
// OpCapability Int64
// OpCapability Int16
// OpCapability Int8
// OpCapability StorageBuffer16BitAccess
// OpCapability StorageBuffer8BitAccess
// OpCapability DenormPreserve
// OpCapability SignedZeroInfNanPreserve
// OpCapability PhysicalStorageBufferAddresses
// %1 = OpExtInstImport "GLSL.std.450"
// OpMemoryModel PhysicalStorageBuffer64 GLSL450
// OpEntryPoint GLCompute %2 "main" %21 %gl_GlobalInvocationID
// OpExecutionMode %2 SignedZeroInfNanPreserve 32
// OpExecutionMode %2 DenormPreserve 32
// OpDecorate %4 SpecId 0
// OpDecorate %5 SpecId 1
// OpDecorate %6 SpecId 2
// OpDecorate %gl_WorkGroupSize BuiltIn WorkgroupSize
// OpDecorate %13 SpecId 3
// OpDecorate %_arr_uint_uint_8 ArrayStride 4
// OpDecorate %_struct_19 Block
// OpMemberDecorate %_struct_19 0 Offset 0
// OpDecorate %gl_GlobalInvocationID BuiltIn GlobalInvocationId
// OpDecorate %_struct_50 Block
// OpMemberDecorate %_struct_50 0 Offset 0
// OpMemberDecorate %_struct_50 0 Coherent
// OpDecorate %_struct_55 Block
// OpMemberDecorate %_struct_55 0 Offset 0
// OpMemberDecorate %_struct_55 0 Coherent
// OpMemberDecorate %_struct_55 0 Volatile
// %uint = OpTypeInt 32 0
// %4 = OpSpecConstant %uint 1
// %5 = OpSpecConstant %uint 1
// %6 = OpSpecConstant %uint 1
// %v3uint = OpTypeVector %uint 3
// %gl_WorkGroupSize = OpSpecConstantComposite %v3uint %4 %5 %6
// %13 = OpSpecConstant %uint 1
// %uint_0 = OpConstant %uint 0
// %bool = OpTypeBool
// %uint_8 = OpConstant %uint 8
// %_arr_uint_uint_8 = OpTypeArray %uint %uint_8
// %_struct_19 = OpTypeStruct %_arr_uint_uint_8
// %_ptr_PushConstant__struct_19 = OpTypePointer PushConstant %_struct_19
// %21 = OpVariable %_ptr_PushConstant__struct_19 PushConstant
// %_ptr_PushConstant_uint = OpTypePointer PushConstant %uint
// %uint_7 = OpConstant %uint 7
// %_ptr_Input_v3uint = OpTypePointer Input %v3uint
// %gl_GlobalInvocationID = OpVariable %_ptr_Input_v3uint Input
// %uint_1 = OpConstant %uint 1
// %v2uint = OpTypeVector %uint 2
// %ulong = OpTypeInt 64 0
// %uint_2 = OpConstant %uint 2
// %uint_3 = OpConstant %uint 3
// %_ptr_PhysicalStorageBuffer_uint = OpTypePointer PhysicalStorageBuffer %uint
// %_struct_50 = OpTypeStruct %uint
// %_ptr_PhysicalStorageBuffer__struct_50 = OpTypePointer PhysicalStorageBuffer %_struct_50
// %uint_72 = OpConstant %uint 72
// %_struct_55 = OpTypeStruct %uint
// %_ptr_PhysicalStorageBuffer__struct_55 = OpTypePointer PhysicalStorageBuffer %_struct_55
// %void = OpTypeVoid
// %60 = OpTypeFunction %void
// %2 = OpFunction %void None %60
// %9 = OpLabel
// %16 = OpIEqual %bool %13 %uint_0
// %24 = OpAccessChain %_ptr_PushConstant_uint %21 %uint_0 %uint_7
// %25 = OpLoad %uint %24
// %28 = OpLoad %v3uint %gl_GlobalInvocationID
// %29 = OpCompositeExtract %uint %28 0
// %30 = OpUGreaterThanEqual %bool %29 %25
// %31 = OpLogicalAnd %bool %16 %30
// OpSelectionMerge %12 None
// OpBranchConditional %31 %10 %11
// %10 = OpLabel
// OpReturn
// %11 = OpLabel
// %32 = OpAccessChain %_ptr_PushConstant_uint %21 %uint_0 %uint_0
// %33 = OpLoad %uint %32
// %35 = OpAccessChain %_ptr_PushConstant_uint %21 %uint_0 %uint_1
// %36 = OpLoad %uint %35
// %38 = OpCompositeConstruct %v2uint %33 %36
// %40 = OpBitcast %ulong %38
// %42 = OpAccessChain %_ptr_PushConstant_uint %21 %uint_0 %uint_2
// %43 = OpLoad %uint %42
// %45 = OpAccessChain %_ptr_PushConstant_uint %21 %uint_0 %uint_3
// %46 = OpLoad %uint %45
// %47 = OpCompositeConstruct %v2uint %43 %46
// %48 = OpBitcast %ulong %47
// %52 = OpConvertUToPtr %_ptr_PhysicalStorageBuffer__struct_50 %40
// %53 = OpAccessChain %_ptr_PhysicalStorageBuffer_uint %52 %uint_0
// OpStore %53 %uint_1 Aligned 4
// OpMemoryBarrier %uint_1 %uint_72
// %57 = OpConvertUToPtr %_ptr_PhysicalStorageBuffer__struct_55 %48
// %58 = OpAccessChain %_ptr_PhysicalStorageBuffer_uint %57 %uint_0
// OpStore %58 %uint_1 Volatile|Aligned 4
// OpReturn
// %12 = OpLabel
// OpUnreachable
// OpFunctionEnd
// ; k: Argument(0) is pushed at 0, in 8 bytes
// ; k: Argument(1) is pushed at 8, in 8 bytes
// ; k: Shape is pushed at 16, in 16 bytes
// ; k: writes argument 0
// ; k: writes argument 1
