// A device that must round all widths alike gets that mode for each, and other modes only for the widths in use.
// Run: --driver other-gpu --device rounding_independence=None --device fp16_rounding_mode=true --device fp32_rounding_mode=true --device fp64_rounding_mode=true --device fp64_denormal_mode=true

kernel void k(global float *p, int n) { *p = n; }

// Expected:
// OpCapability Shader
// OpCapability Int64
// OpCapability Int16
// OpCapability Int8
// OpCapability StorageBuffer16BitAccess
// OpCapability StorageBuffer8BitAccess
// OpCapability DenormPreserve
// OpCapability SignedZeroInfNanPreserve
// OpCapability RoundingModeRTE
// OpCapability VulkanMemoryModel
// OpCapability VulkanMemoryModelDeviceScope
// OpCapability PhysicalStorageBufferAddresses
// %1 = OpExtInstImport "GLSL.std.450"
// OpMemoryModel PhysicalStorageBuffer64 Vulkan
// OpEntryPoint GLCompute %2 "main" %21 %gl_GlobalInvocationID
// OpExecutionMode %2 SignedZeroInfNanPreserve 32
// OpExecutionMode %2 DenormPreserve 32
// OpExecutionMode %2 RoundingModeRTE 16
// OpExecutionMode %2 RoundingModeRTE 32
// OpExecutionMode %2 RoundingModeRTE 64
// OpDecorate %4 SpecId 0
// OpDecorate %5 SpecId 1
// OpDecorate %6 SpecId 2
// OpDecorate %gl_WorkGroupSize BuiltIn WorkgroupSize
// OpDecorate %13 SpecId 3
// OpDecorate %_arr_uint_uint_7 ArrayStride 4
// OpDecorate %_struct_19 Block
// OpMemberDecorate %_struct_19 0 Offset 0
// OpDecorate %gl_GlobalInvocationID BuiltIn GlobalInvocationId
// OpDecorate %45 NoContraction
// %uint = OpTypeInt 32 0
// %4 = OpSpecConstant %uint 1
// %5 = OpSpecConstant %uint 1
// %6 = OpSpecConstant %uint 1
// %v3uint = OpTypeVector %uint 3
// %gl_WorkGroupSize = OpSpecConstantComposite %v3uint %4 %5 %6
// %13 = OpSpecConstant %uint 1
// %uint_0 = OpConstant %uint 0
// %bool = OpTypeBool
// %uint_7 = OpConstant %uint 7
// %_arr_uint_uint_7 = OpTypeArray %uint %uint_7
// %_struct_19 = OpTypeStruct %_arr_uint_uint_7
// %_ptr_PushConstant__struct_19 = OpTypePointer PushConstant %_struct_19
// %21 = OpVariable %_ptr_PushConstant__struct_19 PushConstant
// %_ptr_PushConstant_uint = OpTypePointer PushConstant %uint
// %uint_6 = OpConstant %uint 6
// %_ptr_Input_v3uint = OpTypePointer Input %v3uint
// %gl_GlobalInvocationID = OpVariable %_ptr_Input_v3uint Input
// %uint_1 = OpConstant %uint 1
// %v2uint = OpTypeVector %uint 2
// %ulong = OpTypeInt 64 0
// %uint_2 = OpConstant %uint 2
// %float = OpTypeFloat 32
// %_ptr_PhysicalStorageBuffer_uint = OpTypePointer PhysicalStorageBuffer %uint
// %void = OpTypeVoid
// %50 = OpTypeFunction %void
// %2 = OpFunction %void None %50
// %9 = OpLabel
// %16 = OpIEqual %bool %13 %uint_0
// %24 = OpAccessChain %_ptr_PushConstant_uint %21 %uint_0 %uint_6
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
// %45 = OpConvertSToF %float %43
// %46 = OpBitcast %uint %45
// %48 = OpConvertUToPtr %_ptr_PhysicalStorageBuffer_uint %40
// OpStore %48 %46 Aligned 4
// OpReturn
// %12 = OpLabel
// OpUnreachable
// OpFunctionEnd
// ; k: Argument(0) is pushed at 0, in 8 bytes
// ; k: Argument(1) is pushed at 8, in 4 bytes
// ; k: Shape is pushed at 12, in 16 bytes
// ; k: writes argument 0
