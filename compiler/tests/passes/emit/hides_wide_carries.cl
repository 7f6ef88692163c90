// Under NVIDIA's driver, the carry of a 64-bit sum comes from the top bits, with no unsigned comparison.

kernel void k(global ulong *p, ulong a, uint b) { *p = add_sat(a, (ulong)b); }

// Expected:
// OpCapability Shader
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
// OpEntryPoint GLCompute %2 "main" %21 %gl_GlobalInvocationID
// OpExecutionMode %2 SignedZeroInfNanPreserve 32
// OpExecutionMode %2 DenormPreserve 32
// OpDecorate %4 SpecId 0
// OpDecorate %5 SpecId 1
// OpDecorate %6 SpecId 2
// OpDecorate %gl_WorkGroupSize BuiltIn WorkgroupSize
// OpDecorate %13 SpecId 3
// OpDecorate %_arr_uint_uint_9 ArrayStride 4
// OpDecorate %_struct_19 Block
// OpMemberDecorate %_struct_19 0 Offset 0
// OpDecorate %gl_GlobalInvocationID BuiltIn GlobalInvocationId
// %uint = OpTypeInt 32 0
// %4 = OpSpecConstant %uint 1
// %5 = OpSpecConstant %uint 1
// %6 = OpSpecConstant %uint 1
// %v3uint = OpTypeVector %uint 3
// %gl_WorkGroupSize = OpSpecConstantComposite %v3uint %4 %5 %6
// %13 = OpSpecConstant %uint 1
// %uint_0 = OpConstant %uint 0
// %bool = OpTypeBool
// %uint_9 = OpConstant %uint 9
// %_arr_uint_uint_9 = OpTypeArray %uint %uint_9
// %_struct_19 = OpTypeStruct %_arr_uint_uint_9
// %_ptr_PushConstant__struct_19 = OpTypePointer PushConstant %_struct_19
// %21 = OpVariable %_ptr_PushConstant__struct_19 PushConstant
// %_ptr_PushConstant_uint = OpTypePointer PushConstant %uint
// %uint_8 = OpConstant %uint 8
// %_ptr_Input_v3uint = OpTypePointer Input %v3uint
// %gl_GlobalInvocationID = OpVariable %_ptr_Input_v3uint Input
// %uint_1 = OpConstant %uint 1
// %v2uint = OpTypeVector %uint 2
// %ulong = OpTypeInt 64 0
// %uint_2 = OpConstant %uint 2
// %uint_3 = OpConstant %uint 3
// %uint_4 = OpConstant %uint 4
// %ulong_0 = OpConstant %ulong 0
// %ulong_18446744073709551615 = OpConstant %ulong 18446744073709551615
// %_ptr_PhysicalStorageBuffer_ulong = OpTypePointer PhysicalStorageBuffer %ulong
// %void = OpTypeVoid
// %67 = OpTypeFunction %void
// %2 = OpFunction %void None %67
// %9 = OpLabel
// %16 = OpIEqual %bool %13 %uint_0
// %24 = OpAccessChain %_ptr_PushConstant_uint %21 %uint_0 %uint_8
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
// %50 = OpAccessChain %_ptr_PushConstant_uint %21 %uint_0 %uint_4
// %51 = OpLoad %uint %50
// %52 = OpUConvert %ulong %51
// %53 = OpIAdd %ulong %48 %52
// %54 = OpIAdd %ulong %48 %52
// %55 = OpBitwiseAnd %ulong %48 %52
// %56 = OpBitwiseOr %ulong %48 %52
// %57 = OpNot %ulong %54
// %58 = OpBitwiseAnd %ulong %56 %57
// %59 = OpBitwiseOr %ulong %55 %58
// %61 = OpSLessThan %bool %59 %ulong_0
// %63 = OpSelect %ulong %61 %ulong_18446744073709551615 %53
// %65 = OpConvertUToPtr %_ptr_PhysicalStorageBuffer_ulong %40
// OpStore %65 %63 Aligned 8
// OpReturn
// %12 = OpLabel
// OpUnreachable
// OpFunctionEnd
// ; k: Argument(0) is pushed at 0, in 8 bytes
// ; k: Argument(1) is pushed at 8, in 8 bytes
// ; k: Argument(2) is pushed at 16, in 4 bytes
// ; k: Shape is pushed at 20, in 16 bytes
// ; k: writes argument 0
