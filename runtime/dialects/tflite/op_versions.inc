// The version that each op needs. Each entry is `OPS : CASES;`, and the first case `VERSION=A,B` whose conditions
// all hold decides; else it is 1.
//
// A condition is the dtype of the first operand; `w.`, `third.` or `out.` and that of the second operand, the
// third, or the last result; `rank>N` of any operand; an option that is not at its default; or one of the words
// in op_versions.cpp. A test has LiteRT load every version here.
R"(
RESHAPE EXPAND_DIMS NEG SQUARE FLOOR CEIL ROUND HARD_SWISH PRELU ELU LOGICAL_AND LOGICAL_OR LOGICAL_NOT :;
CONV_2D : 8=i16,quantized_bias_type 6=grouped 4=i16,w.i16 3=i8,w.i8 7=i8,w.i4 5=f32,w.i8,w.per_axis 2=f32,w.i8;
DEPTHWISE_CONV_2D : 5=i16,w.i16 6=f32,w.i8,w.per_axis 4=f32,w.i8 3=i8,w.i8 7=i8,w.i4 2=dilation_w_factor
  2=dilation_h_factor;
FULLY_CONNECTED : 14=w.i2 13=i16,w.i4 12=f32,w.i8,w.per_axis 11=i16,quantized_bias_type 8=w.sparse 7=i16,w.i16
  5=keep_num_dims 4=i8,w.i8 10=i8,w.i4 9=f32,w.i8,asymmetric_quantize_inputs 3=f32,w.i8 2=weights_format;
TRANSPOSE_CONV : 5=quantized_bias_type 4=fused_activation_function 3=four_operands 2=w.i8;
BATCH_MATMUL : 3=i16 2=i8 4=f32,w.i8,asymmetric_quantize_inputs;
EMBEDDING_LOOKUP : 5=w.i2 4=w.i4 4=w.per_axis;

ADD : 6=f16 5=i16,unquantized 4=i64 3=i16,pot_scale_int16 2=i8;
SUB : 5=i16,pot_scale_int16 4=i64 3=broadcast,rank>4 2=i8;
MUL : 8=f16 7=i16,unquantized 7=u32 6=c64 5=i64 4=i16 3=scales_up 2=i8;
DIV : 2=broadcast,rank>4;
FLOOR_DIV : 3=i16 3=i8 2=f32;
MAXIMUM MINIMUM : 4=i16 3=broadcast,rank>4 2=i8;
EQUAL : 5=i16 3=string 2=i8;
NOT_EQUAL : 4=i16 3=string 2=i8;
SELECT : 4=w.u32 3=rank>4 2=w.i8;
SELECT_V2 : 2=w.u32;

AVERAGE_POOL_2D MAX_POOL_2D TANH LOGISTIC MEAN MIRROR_PAD REDUCE_MAX REDUCE_MIN RELU6 RSQRT LESS GREATER_EQUAL :
  3=i16 2=i8;
EXP LOG SQRT REDUCE_PROD FLOOR_MOD : 2=i16 2=i8;
SUM LOG_SOFTMAX L2_NORMALIZATION GREATER LESS_EQUAL SQUARED_DIFFERENCE DEPTH_TO_SPACE SPACE_TO_DEPTH : 2=i8;
SOFTMAX : 4=f16 3=i16 2=i8;
RELU : 3=i16 2=i8 2=u8;
LEAKY_RELU : 2=i16;
GELU : 3=f16 2=i8 2=u8;
ABS : 5=i32 4=i16,unquantized 3=i16 2=i8 2=u8;
SIGN : 2=i32;
SIN COS : 2=f16;
ARG_MAX ARG_MIN : 3=bool 2=i8;
TOPK_V2 : 3=i16 3=w.i16 3=out.i16 2=i8;
WHERE : 1=bool 2=always;

TRANSPOSE : 9=f16 8=rank>6 8=bf16 7=i4 6=rank>5 5=i16 4=rank>4 3=bool 2=i8;
SLICE : 8=f16 7=i4 6=u32 5=rank>4 4=i16 3=string 2=i8;
STRIDED_SLICE : 8=offset 7=u32 6=ellipsis_mask 6=new_axis_mask 5=string 4=rank>4 3=bool 2=i8;
DYNAMIC_UPDATE_SLICE : 6=bf16 5=i4 4=i16 3=f16 2=third.i64;
CONCATENATION : 7=f8e4m3fn 7=f8e5m2 6=f16 5=i4 4=u32 3=i16 2=i8;
PAD PADV2 : 6=f8e4m3fn 6=f8e5m2 5=bool 4=rank>4 3=i16 2=i8;
PACK : 5=f8e4m3fn 5=f8e5m2 4=u32 3=i16 2=i8;
UNPACK : 6=f8e4m3fn 6=f8e5m2 5=f16 5=bf16 4=i16 3=bool 2=i8 2=u8;
SPLIT : 5=w.f8e4m3fn 5=w.f8e5m2 4=w.i16 3=w.i32 2=w.i8;
SPLIT_V : 3=f8e4m3fn 3=f8e5m2 2=i8;
GATHER : 8=f8e4m3fn 8=f8e5m2 7=i4 6=w.i16 5=batch_dims 4=i16 3=bool 2=i8;
GATHER_ND : 6=f8e4m3fn 6=f8e5m2 5=bool 4=w.i16 3=i16 2=string;
REVERSE_V2 : 4=f8e4m3fn 4=f8e5m2 3=i8 2=bool;
BROADCAST_TO : 4=f8e4m3fn 4=f8e5m2 3=i8 3=i16 2=always;
FILL : 5=w.f8e4m3fn 5=w.f8e5m2 4=w.f16 3=w.i8 3=w.i16 2=w.bool 2=w.string;
RANGE : 2=i64;
SPARSE_TO_DENSE : 3=third.i8 3=third.u8 2=third.i64;
TILE : 3=i8 2=string;
SQUEEZE : 2=string;
SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND : 4=i16 2=i8,rank>3 1=rank>3 3=always;
RESIZE_BILINEAR : 4=i16 3=half_pixel_centers 2=i8;
RESIZE_NEAREST_NEIGHBOR : 4=i16 3=half_pixel_centers 3=align_corners 2=i8;

CAST : 9=f8e4m3fn 9=out.f8e4m3fn 9=f8e5m2 9=out.f8e5m2 8=i2 8=out.i2 8=u4 8=out.u4 7=bf16 7=out.bf16 6=i4 5=f64
  5=out.f64 5=f16 5=out.f16 4=u16 4=out.u16 3=i8 3=out.i8 2=u32 2=out.u32;
FAKE_QUANT : 2=narrow_range;
QUANTIZE : 5=u4 5=out.u4 4=i4 4=out.i4 3=out.per_axis 2=out.i16;
DEQUANTIZE : 9=f8e4m3fn 9=f8e5m2 8=u4 7=i2 6=i4 3=i16 3=f16 5=i8,per_axis 2=i8
)"
