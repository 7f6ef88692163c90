// Without 64-bit integers, numbers and addresses are pairs of words.
// Run: --device int64=false

kernel void k(global long *p) { p[1] = p[0] + 7; }

// Expected:
// OpCapability Shader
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
// OpDecorate %_arr_uint_uint_6 ArrayStride 4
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
// %uint_6 = OpConstant %uint 6
// %_arr_uint_uint_6 = OpTypeArray %uint %uint_6
// %_struct_19 = OpTypeStruct %_arr_uint_uint_6
// %_ptr_PushConstant__struct_19 = OpTypePointer PushConstant %_struct_19
// %21 = OpVariable %_ptr_PushConstant__struct_19 PushConstant
// %_ptr_PushConstant_uint = OpTypePointer PushConstant %uint
// %uint_5 = OpConstant %uint 5
// %_ptr_Input_v3uint = OpTypePointer Input %v3uint
// %gl_GlobalInvocationID = OpVariable %_ptr_Input_v3uint Input
// %uint_1 = OpConstant %uint 1
// %v2uint = OpTypeVector %uint 2
// %_ptr_PhysicalStorageBuffer_v2uint = OpTypePointer PhysicalStorageBuffer %v2uint
// %uint_7 = OpConstant %uint 7
// %46 = OpConstantComposite %v2uint %uint_7 %uint_0
// %uint_8 = OpConstant %uint 8
// %54 = OpConstantComposite %v2uint %uint_8 %uint_0
// %uint_32 = OpConstant %uint 32
// %62 = OpConstantComposite %v2uint %uint_32 %uint_0
// %uint_31 = OpConstant %uint 31
// %void = OpTypeVoid
// %82 = OpTypeFunction %void
// %2 = OpFunction %void None %82
// %9 = OpLabel
// %16 = OpIEqual %bool %13 %uint_0
// %24 = OpAccessChain %_ptr_PushConstant_uint %21 %uint_0 %uint_5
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
// %40 = OpBitcast %_ptr_PhysicalStorageBuffer_v2uint %38
// %41 = OpLoad %v2uint %40 Aligned 8
// %42 = OpCompositeExtract %uint %41 0
// %43 = OpCompositeExtract %uint %41 1
// %44 = OpCompositeConstruct %v2uint %42 %43
// %47 = OpIAdd %uint %42 %uint_7
// %48 = OpULessThan %bool %47 %42
// %49 = OpSelect %uint %48 %uint_1 %uint_0
// %50 = OpIAdd %uint %43 %uint_0
// %51 = OpIAdd %uint %50 %49
// %52 = OpCompositeConstruct %v2uint %47 %51
// %55 = OpIAdd %uint %33 %uint_8
// %56 = OpULessThan %bool %55 %33
// %57 = OpSelect %uint %56 %uint_1 %uint_0
// %58 = OpIAdd %uint %36 %uint_0
// %59 = OpIAdd %uint %58 %57
// %60 = OpCompositeConstruct %v2uint %55 %59
// %63 = OpShiftRightLogical %uint %uint_32 %uint_5
// %64 = OpIEqual %bool %63 %uint_1
// %65 = OpSelect %uint %64 %51 %47
// %66 = OpSelect %uint %64 %uint_0 %51
// %68 = OpBitwiseAnd %uint %uint_32 %uint_31
// %69 = OpBitwiseXor %uint %68 %uint_31
// %70 = OpShiftRightLogical %uint %65 %68
// %71 = OpShiftLeftLogical %uint %66 %uint_1
// %72 = OpShiftLeftLogical %uint %71 %69
// %73 = OpBitwiseOr %uint %70 %72
// %74 = OpShiftRightLogical %uint %66 %68
// %75 = OpShiftLeftLogical %uint %uint_0 %uint_1
// %76 = OpShiftLeftLogical %uint %75 %69
// %77 = OpBitwiseOr %uint %74 %76
// %78 = OpCompositeConstruct %v2uint %73 %77
// %79 = OpBitcast %_ptr_PhysicalStorageBuffer_v2uint %60
// %80 = OpCompositeConstruct %v2uint %47 %73
// OpStore %79 %80 Aligned 8
// OpReturn
// %12 = OpLabel
// OpUnreachable
// OpFunctionEnd
// ; k: Argument(0) is pushed at 0, in 8 bytes
// ; k: Shape is pushed at 8, in 16 bytes
// ; k: reads and writes argument 0
