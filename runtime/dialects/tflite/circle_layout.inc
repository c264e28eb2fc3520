// Written by scripts/tables/tflite.py from circle-schema 0.10.1.
R"(
enum ActivationFunctionType NONE RELU RELU_N1_TO_1 RELU6 TANH SIGN_BIT;
enum BuiltinOperator ATTENTION=-9 RUN_MODEL ROPE RMS_NORM GRU BCQ_GATHER BCQ_FULLY_CONNECTED INSTANCE_NORM
  ADD=0 AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE EMBEDDING_LOOKUP
  FLOOR FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D LOCAL_RESPONSE_NORMALIZATION LOGISTIC
  LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU RELU_N1_TO_1 RELU6 RESHAPE RESIZE_BILINEAR RNN SOFTMAX
  SPACE_TO_DEPTH SVDF TANH CONCAT_EMBEDDINGS SKIP_GRAM CALL CUSTOM EMBEDDING_LOOKUP_SPARSE PAD
  UNIDIRECTIONAL_SEQUENCE_RNN GATHER BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND TRANSPOSE MEAN SUB DIV SQUEEZE
  UNIDIRECTIONAL_SEQUENCE_LSTM STRIDED_SLICE BIDIRECTIONAL_SEQUENCE_RNN EXP TOPK_V2 SPLIT LOG_SOFTMAX DELEGATE
  BIDIRECTIONAL_SEQUENCE_LSTM CAST PRELU MAXIMUM ARG_MAX MINIMUM LESS NEG PADV2 GREATER GREATER_EQUAL
  LESS_EQUAL SELECT SLICE SIN TRANSPOSE_CONV SPARSE_TO_DENSE TILE EXPAND_DIMS EQUAL NOT_EQUAL LOG SUM SQRT
  RSQRT SHAPE POW ARG_MIN FAKE_QUANT REDUCE_PROD REDUCE_MAX PACK LOGICAL_OR ONE_HOT LOGICAL_AND LOGICAL_NOT
  UNPACK REDUCE_MIN FLOOR_DIV REDUCE_ANY SQUARE ZEROS_LIKE FILL FLOOR_MOD RANGE RESIZE_NEAREST_NEIGHBOR
  LEAKY_RELU SQUARED_DIFFERENCE MIRROR_PAD ABS SPLIT_V UNIQUE CEIL REVERSE_V2 ADD_N GATHER_ND COS WHERE RANK
  ELU REVERSE_SEQUENCE MATRIX_DIAG QUANTIZE MATRIX_SET_DIAG ROUND HARD_SWISH IF WHILE NON_MAX_SUPPRESSION_V4
  NON_MAX_SUPPRESSION_V5 SCATTER_ND SELECT_V2 DENSIFY SEGMENT_SUM BATCH_MATMUL
  PLACEHOLDER_FOR_GREATER_OP_CODES CUMSUM CALL_ONCE BROADCAST_TO RFFT2D CONV_3D IMAG REAL COMPLEX_ABS
  HASHTABLE HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE REDUCE_ALL CONV_3D_TRANSPOSE VAR_HANDLE
  READ_VARIABLE ASSIGN_VARIABLE BROADCAST_ARGS RANDOM_STANDARD_NORMAL BUCKETIZE RANDOM_UNIFORM MULTINOMIAL
  GELU DYNAMIC_UPDATE_SLICE RELU_0_TO_1 UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_SUM ATAN2
  UNSORTED_SEGMENT_MIN SIGN BITCAST BITWISE_XOR RIGHT_SHIFT STABLEHLO_LOGISTIC STABLEHLO_ADD STABLEHLO_DIVIDE
  STABLEHLO_MULTIPLY STABLEHLO_MAXIMUM STABLEHLO_RESHAPE STABLEHLO_CLAMP STABLEHLO_CONCATENATE
  STABLEHLO_BROADCAST_IN_DIM STABLEHLO_CONVOLUTION STABLEHLO_SLICE STABLEHLO_CUSTOM_CALL STABLEHLO_REDUCE
  STABLEHLO_ABS STABLEHLO_AND STABLEHLO_COSINE STABLEHLO_EXPONENTIAL STABLEHLO_FLOOR STABLEHLO_LOG
  STABLEHLO_MINIMUM STABLEHLO_NEGATE STABLEHLO_OR STABLEHLO_POWER STABLEHLO_REMAINDER STABLEHLO_RSQRT
  STABLEHLO_SELECT STABLEHLO_SUBTRACT STABLEHLO_TANH STABLEHLO_SCATTER STABLEHLO_COMPARE STABLEHLO_CONVERT
  STABLEHLO_DYNAMIC_SLICE STABLEHLO_DYNAMIC_UPDATE_SLICE STABLEHLO_PAD STABLEHLO_IOTA STABLEHLO_DOT_GENERAL
  STABLEHLO_REDUCE_WINDOW STABLEHLO_SORT STABLEHLO_WHILE STABLEHLO_GATHER STABLEHLO_TRANSPOSE DILATE
  STABLEHLO_RNG_BIT_GENERATOR REDUCE_WINDOW STABLEHLO_COMPOSITE STABLEHLO_SHIFT_LEFT STABLEHLO_CBRT
  STABLEHLO_CASE;
enum CombinerType SUM MEAN SQRTN;
enum CompressionType NONE HUFFMAN;
enum CustomOptionsFormat FLEXBUFFERS;
enum DataFormat CHANNELS_LAST CHANNELS_FIRST;
enum DimensionType DENSE SPARSE_CSR;
enum FullyConnectedOptionsWeightsFormat DEFAULT SHUFFLED4x16INT8 SHUFFLED16x1FLOAT32=127;
enum LSHProjectionType UNKNOWN SPARSE DENSE;
enum LSTMKernelType FULL BASIC;
enum MirrorPadMode REFLECT SYMMETRIC;
enum Padding SAME VALID;
enum ReduceWindowFunction UNSUPPORTED ADD MUL MINIMUM MAXIMUM ALL ANY;
enum RngAlgorithm DEFAULT PHILOX THREEFRY;
enum RoPEMode GPT_NEOX GPT_J;
enum StablehloComparisonDirection STABLEHLO_COMPARISON_DIRECTION_EQ STABLEHLO_COMPARISON_DIRECTION_NE
  STABLEHLO_COMPARISON_DIRECTION_GE STABLEHLO_COMPARISON_DIRECTION_GT STABLEHLO_COMPARISON_DIRECTION_LE
  STABLEHLO_COMPARISON_DIRECTION_LT;
enum StablehloComparisonType STABLEHLO_COMPARISON_TYPE_NOTYPE STABLEHLO_COMPARISON_TYPE_FLOAT
  STABLEHLO_COMPARISON_TYPE_FLOAT_TOTAL_ORDER STABLEHLO_COMPARISON_TYPE_SIGNED
  STABLEHLO_COMPARISON_TYPE_UNSIGNED;
enum StablehloPrecisionConfig DEFAULT HIGH HIGHEST;
enum TensorType MXINT8=-7 MXFP4 GGML_Q8_1 GGML_Q8_0 GGML_Q4_1 GGML_Q4_0 UINT4 FLOAT32 FLOAT16 INT32 UINT8
  INT64 STRING BOOL INT16 COMPLEX64 INT8 FLOAT64 COMPLEX128 UINT64 RESOURCE VARIANT UINT32 UINT16 INT4
  BFLOAT16;
union BuiltinOptions Conv2DOptions=1 DepthwiseConv2DOptions ConcatEmbeddingsOptions LSHProjectionOptions
  Pool2DOptions SVDFOptions RNNOptions FullyConnectedOptions SoftmaxOptions ConcatenationOptions AddOptions
  L2NormOptions LocalResponseNormalizationOptions LSTMOptions ResizeBilinearOptions CallOptions ReshapeOptions
  SkipGramOptions SpaceToDepthOptions EmbeddingLookupSparseOptions MulOptions PadOptions GatherOptions
  BatchToSpaceNDOptions SpaceToBatchNDOptions TransposeOptions ReducerOptions SubOptions DivOptions
  SqueezeOptions SequenceRNNOptions StridedSliceOptions ExpOptions TopKV2Options SplitOptions
  LogSoftmaxOptions CastOptions DequantizeOptions MaximumMinimumOptions ArgMaxOptions LessOptions NegOptions
  PadV2Options GreaterOptions GreaterEqualOptions LessEqualOptions SelectOptions SliceOptions
  TransposeConvOptions SparseToDenseOptions TileOptions ExpandDimsOptions EqualOptions NotEqualOptions
  ShapeOptions PowOptions ArgMinOptions FakeQuantOptions PackOptions LogicalOrOptions OneHotOptions
  LogicalAndOptions LogicalNotOptions UnpackOptions FloorDivOptions SquareOptions ZerosLikeOptions FillOptions
  BidirectionalSequenceLSTMOptions BidirectionalSequenceRNNOptions UnidirectionalSequenceLSTMOptions
  FloorModOptions RangeOptions ResizeNearestNeighborOptions LeakyReluOptions SquaredDifferenceOptions
  MirrorPadOptions AbsOptions SplitVOptions UniqueOptions ReverseV2Options AddNOptions GatherNdOptions
  CosOptions WhereOptions RankOptions ReverseSequenceOptions MatrixDiagOptions QuantizeOptions
  MatrixSetDiagOptions HardSwishOptions IfOptions WhileOptions DepthToSpaceOptions NonMaxSuppressionV4Options
  NonMaxSuppressionV5Options ScatterNdOptions SelectV2Options DensifyOptions SegmentSumOptions
  BatchMatMulOptions CumsumOptions CallOnceOptions BroadcastToOptions Rfft2dOptions Conv3DOptions
  HashtableOptions HashtableFindOptions HashtableImportOptions HashtableSizeOptions VarHandleOptions
  ReadVariableOptions AssignVariableOptions RandomOptions BucketizeOptions GeluOptions
  DynamicUpdateSliceOptions UnsortedSegmentProdOptions UnsortedSegmentMaxOptions UnsortedSegmentMinOptions
  UnsortedSegmentSumOptions ATan2Options SignOptions BitcastOptions BitwiseXorOptions RightShiftOptions
  AttentionOptions=247 RunModelOptions RoPEOptions RmsNormOptions GRUOptions BCQGatherOptions
  BCQFullyConnectedOptions InstanceNormOptions;
union BuiltinOptions2 StablehloConcatenateOptions=1 StablehloBroadcastInDimOptions StablehloSliceOptions
  StablehloConvolutionOptions StablehloCustomCallOptions StablehloReduceOptions StablehloScatterOptions
  StablehloCompareOptions StablehloDynamicSliceOptions StablehloPadOptions StablehloIotaOptions
  StablehloDotGeneralOptions StablehloReduceWindowOptions StablehloSortOptions StablehloWhileOptions
  StablehloGatherOptions StablehloTransposeOptions DilateOptions StablehloRngBitGeneratorOptions
  ReduceWindowOptions StableHLOCompositeOptions StablehloShiftLeftOptions StablehloCaseOptions;
union QuantizationDetails CustomQuantization=1 MXQuantization BlockwiseQuantization;
union SparseIndexVector Int32Vector=1 Uint16Vector Uint8Vector;
table ATan2Options;
table AbsOptions;
table AddNOptions;
table AddOptions fused_activation_function:i8/ActivationFunctionType pot_scale_int16:bool=1;
table ArgMaxOptions output_type:i8/TensorType;
table ArgMinOptions output_type:i8/TensorType;
table AssignVariableOptions;
table AttentionOptions;
table BCQFullyConnectedOptions weights_hidden_size:i32 fused_activation_function:i8/ActivationFunctionType;
table BCQGatherOptions input_hidden_size:i32 axis:i32;
table BatchMatMulOptions adjoint_lhs:bool adjoint_rhs:bool asymmetric_quantize_inputs:bool;
table BatchToSpaceNDOptions;
table BidirectionalSequenceLSTMOptions fused_activation_function:i8/ActivationFunctionType cell_clip:f32
  proj_clip:f32 merge_outputs:bool time_major:bool=1 asymmetric_quantize_inputs:bool;
table BidirectionalSequenceRNNOptions time_major:bool fused_activation_function:i8/ActivationFunctionType
  merge_outputs:bool asymmetric_quantize_inputs:bool;
table BitcastOptions;
table BitwiseXorOptions;
table BlockwiseQuantization scales:i32 zero_points:i32 block_size:i32;
table BroadcastToOptions;
table BucketizeOptions boundaries:[f32];
table Buffer data:[u8]@16 offset:u64 size:u64;
table CallOnceOptions init_subgraph_index:i32;
table CallOptions subgraph:u32;
table CastOptions in_data_type:i8/TensorType out_data_type:i8/TensorType;
table ConcatEmbeddingsOptions num_channels:i32 num_columns_per_channel:[i32] embedding_dim_per_channel:[i32];
table ConcatenationOptions axis:i32 fused_activation_function:i8/ActivationFunctionType;
table Conv2DOptions padding:i8/Padding stride_w:i32 stride_h:i32
  fused_activation_function:i8/ActivationFunctionType dilation_w_factor:i32=1 dilation_h_factor:i32=1
  quantized_bias_type:i8/TensorType;
table Conv3DOptions padding:i8/Padding stride_d:i32 stride_w:i32 stride_h:i32
  fused_activation_function:i8/ActivationFunctionType dilation_d_factor:i32=1 dilation_w_factor:i32=1
  dilation_h_factor:i32=1;
table CosOptions;
table CumsumOptions exclusive:bool reverse:bool;
table CustomQuantization custom:[u8]@16;
table DensifyOptions;
table DepthToSpaceOptions block_size:i32;
table DepthwiseConv2DOptions padding:i8/Padding stride_w:i32 stride_h:i32 depth_multiplier:i32
  fused_activation_function:i8/ActivationFunctionType dilation_w_factor:i32=1 dilation_h_factor:i32=1;
table DequantizeOptions;
table DilateOptions;
table DimensionMetadata format:i8 dense_size:i32 array_segments:SparseIndexVector
  array_indices:SparseIndexVector;
table DivOptions fused_activation_function:i8/ActivationFunctionType;
table DynamicUpdateSliceOptions;
table EmbeddingLookupSparseOptions combiner:i8/CombinerType;
table EqualOptions;
table ExpOptions;
table ExpandDimsOptions;
table FakeQuantOptions min:f32 max:f32 num_bits:i32 narrow_range:bool;
table FillOptions;
table FloorDivOptions;
table FloorModOptions;
table FullyConnectedOptions fused_activation_function:i8/ActivationFunctionType
  weights_format:i8/FullyConnectedOptionsWeightsFormat keep_num_dims:bool asymmetric_quantize_inputs:bool
  quantized_bias_type:i8/TensorType;
table GRUOptions fused_activation_function:i8/ActivationFunctionType return_sequences:bool time_major:bool;
table GatherNdOptions;
table GatherOptions axis:i32 batch_dims:i32;
table GeluOptions approximate:bool;
table GreaterEqualOptions;
table GreaterOptions;
table HardSwishOptions;
table HashtableFindOptions;
table HashtableImportOptions;
table HashtableOptions table_id:i32 key_dtype:i8/TensorType value_dtype:i8/TensorType;
table HashtableSizeOptions;
table IfOptions then_subgraph_index:i32 else_subgraph_index:i32;
table InstanceNormOptions epsilon:f32 fused_activation_function:i8/ActivationFunctionType;
table Int32Vector values:[i32];
table L2NormOptions fused_activation_function:i8/ActivationFunctionType;
table LSHProjectionOptions type:i8/LSHProjectionType;
table LSTMOptions fused_activation_function:i8/ActivationFunctionType cell_clip:f32 proj_clip:f32
  kernel_type:i8/LSTMKernelType asymmetric_quantize_inputs:bool;
table LeakyReluOptions alpha:f32;
table LessEqualOptions;
table LessOptions;
table LocalResponseNormalizationOptions radius:i32 bias:f32 alpha:f32 beta:f32;
table LogSoftmaxOptions;
table LogicalAndOptions;
table LogicalNotOptions;
table LogicalOrOptions;
table MXQuantization axis:i32;
table MatrixDiagOptions;
table MatrixSetDiagOptions;
table MaximumMinimumOptions;
table Metadata name:str buffer:u32;
table MirrorPadOptions mode:i8/MirrorPadMode;
table Model version:u32 operator_codes:[OperatorCode] subgraphs:[SubGraph] description:str buffers:[Buffer]
  metadata_buffer:[i32] metadata:[Metadata] signature_defs:[SignatureDef];
table MulOptions fused_activation_function:i8/ActivationFunctionType;
table NegOptions;
table NonMaxSuppressionV4Options;
table NonMaxSuppressionV5Options;
table NotEqualOptions;
table OneHotOptions axis:i32;
table Operator opcode_index:u32 inputs:[i32] outputs:[i32] builtin_options:BuiltinOptions
  custom_options:[u8]@16 custom_options_format:i8 mutating_variable_inputs:[bool] intermediates:[i32]
  large_custom_options_offset:u64 large_custom_options_size:u64 builtin_options_2:BuiltinOptions2
  debug_metadata_index:i32=-1;
table OperatorCode deprecated_builtin_code:i8 custom_code:str version:i32=1 builtin_code:i32;
table PackOptions values_count:i32 axis:i32;
table PadOptions;
table PadV2Options;
table Pool2DOptions padding:i8/Padding stride_w:i32 stride_h:i32 filter_width:i32 filter_height:i32
  fused_activation_function:i8/ActivationFunctionType;
table PowOptions;
table QuantizationParameters min:[f32] max:[f32] scale:[f32] zero_point:[i64] details:QuantizationDetails
  quantized_dimension:i32;
table QuantizeOptions;
table RNNOptions fused_activation_function:i8/ActivationFunctionType asymmetric_quantize_inputs:bool;
table RandomOptions seed:i64 seed2:i64;
table RangeOptions;
table RankOptions;
table ReadVariableOptions;
table ReduceWindowOptions reduce_function:i32/ReduceWindowFunction;
table ReducerOptions keep_dims:bool;
table ReshapeOptions new_shape:[i32];
table ResizeBilinearOptions _ _ align_corners:bool half_pixel_centers:bool;
table ResizeNearestNeighborOptions align_corners:bool half_pixel_centers:bool;
table ReverseSequenceOptions seq_dim:i32 batch_dim:i32;
table ReverseV2Options;
table Rfft2dOptions;
table RightShiftOptions;
table RmsNormOptions epsilon:f32;
table RoPEOptions mode:i32/RoPEMode;
table RunModelOptions location:str signature:str;
table SVDFOptions rank:i32 fused_activation_function:i8/ActivationFunctionType
  asymmetric_quantize_inputs:bool;
table ScatterNdOptions;
table SegmentSumOptions;
table SelectOptions;
table SelectV2Options;
table SequenceRNNOptions time_major:bool fused_activation_function:i8/ActivationFunctionType
  asymmetric_quantize_inputs:bool;
table ShapeOptions out_type:i8/TensorType;
table SignOptions;
table SignatureDef inputs:[TensorMap] outputs:[TensorMap] signature_key:str _ subgraph_index:u32;
table SkipGramOptions ngram_size:i32 max_skip_size:i32 include_all_ngrams:bool;
table SliceOptions;
table SoftmaxOptions beta:f32;
table SpaceToBatchNDOptions;
table SpaceToDepthOptions block_size:i32;
table SparseToDenseOptions validate_indices:bool;
table SparsityParameters traversal_order:[i32] block_map:[i32] dim_metadata:[DimensionMetadata];
table SplitOptions num_splits:i32;
table SplitVOptions num_splits:i32;
table SquareOptions;
table SquaredDifferenceOptions;
table SqueezeOptions squeeze_dims:[i32];
table StableHLOCompositeOptions name:str decomposition_subgraph_index:i32 composite_attributes:[u8]
  composite_attributes_format:i8/CustomOptionsFormat version:i32;
table StablehloBroadcastInDimOptions broadcast_dimensions:[i64];
table StablehloCaseOptions branch_subgraph_indices:[i32];
table StablehloCompareOptions comparison_direction:u32/StablehloComparisonDirection
  compare_type:u32/StablehloComparisonType;
table StablehloConcatenateOptions dimension:i64;
table StablehloConvolutionOptions window_strides:[i64] padding:[i64] lhs_dilation:[i64] rhs_dilation:[i64]
  window_reversal:[bool] input_batch_dimension:i64 input_feature_dimension:i64 input_spatial_dimensions:[i64]
  kernel_input_feature_dimension:i64 kernel_output_feature_dimension:i64 kernel_spatial_dimensions:[i64]
  output_batch_dimension:i64 output_feature_dimension:i64 output_spatial_dimensions:[i64]
  feature_group_count:i64 batch_group_count:i64 precision_config:[u32/StablehloPrecisionConfig];
table StablehloCustomCallOptions call_target_name:str has_side_effect:bool backend_config:str api_version:i32
  called_computations:[i32] custom_attributes:[u8];
table StablehloDotGeneralOptions lhs_batching_dimensions:[i64] rhs_batching_dimensions:[i64]
  lhs_contracting_dimensions:[i64] rhs_contracting_dimensions:[i64]
  precision_config:[u32/StablehloPrecisionConfig];
table StablehloDynamicSliceOptions slice_sizes:[i64];
table StablehloGatherOptions offset_dims:[i64] collapsed_slice_dims:[i64] start_index_map:[i64]
  index_vector_dim:i64 slice_sizes:[i64] indices_are_sorted:bool;
table StablehloIotaOptions iota_dimension:i64;
table StablehloPadOptions edge_padding_low:[i64] edge_padding_high:[i64] interior_padding:[i64];
table StablehloReduceOptions dimensions:[i64] body_subgraph_index:i32;
table StablehloReduceWindowOptions window_dimensions:[i64] window_strides:[i64] base_dilations:[i64]
  window_dilations:[i64] padding:[i64] body_subgraph_index:i32;
table StablehloRngBitGeneratorOptions algorithm:i8/RngAlgorithm;
table StablehloScatterOptions indices_are_sorted:bool update_window_dims:[i64] inserted_window_dims:[i64]
  scatter_dims_to_operand_dims:[i64] index_vector_dim:i64 unique_indices:bool
  update_computation_subgraph_index:i32;
table StablehloShiftLeftOptions;
table StablehloSliceOptions start_indices:[i64] limit_indices:[i64] strides:[i64];
table StablehloSortOptions dimension:i64 is_stable:bool comparator_subgraph_index:i32;
table StablehloTransposeOptions permutation:[i64];
table StablehloWhileOptions cond_subgraph_index:i32 body_subgraph_index:i32;
table StridedSliceOptions begin_mask:i32 end_mask:i32 ellipsis_mask:i32 new_axis_mask:i32 shrink_axis_mask:i32
  offset:bool;
table SubGraph tensors:[Tensor] inputs:[i32] outputs:[i32] operators:[Operator] name:str data_format:i8
  debug_metadata_index:i32=-1;
table SubOptions fused_activation_function:i8/ActivationFunctionType pot_scale_int16:bool=1;
table Tensor shape:[i32] type:i8 buffer:u32 name:str quantization:QuantizationParameters is_variable:bool
  sparsity:SparsityParameters shape_signature:[i32] has_rank:bool variant_tensors:[VariantSubType]
  compression_type:i8;
table TensorMap name:str tensor_index:u32;
table TileOptions;
table TopKV2Options;
table TransposeConvOptions padding:i8/Padding stride_w:i32 stride_h:i32
  fused_activation_function:i8/ActivationFunctionType quantized_bias_type:i8/TensorType;
table TransposeOptions;
table Uint16Vector values:[u16];
table Uint8Vector values:[u8];
table UnidirectionalSequenceLSTMOptions fused_activation_function:i8/ActivationFunctionType cell_clip:f32
  proj_clip:f32 time_major:bool asymmetric_quantize_inputs:bool diagonal_recurrent_tensors:bool;
table UniqueOptions idx_out_type:i8/TensorType=2;
table UnpackOptions num:i32 axis:i32;
table UnsortedSegmentMaxOptions;
table UnsortedSegmentMinOptions;
table UnsortedSegmentProdOptions;
table UnsortedSegmentSumOptions;
table VarHandleOptions container:str shared_name:str;
table VariantSubType shape:[i32] type:i8 has_rank:bool;
table WhereOptions;
table WhileOptions cond_subgraph_index:i32 body_subgraph_index:i32;
table ZerosLikeOptions;
)"
