// The operands and results of the builtin ops, which the makers' bindings do not give. Each entry is
//
//     OPS ( OPERANDS ) RESULTS FLAGS ;
//
// `name:T` shares its dtype with the other `:T`s, `name:int` and `name:ints` hold 32-bit indices that rules
// read as numbers, and `name:i32` is any other tensor of them. `?` marks what is optional and `*` what repeats.
// Without RESULTS, the op has one. `=Table` names its options where they are not named after it.
// An op that is not listed takes any operands and gives any results.
R"(
ABS CEIL COS ELU EXP FAKE_QUANT FLOOR GELU HARD_SWISH LEAKY_RELU LOCAL_RESPONSE_NORMALIZATION LOG LOGICAL_NOT
  LOGISTIC LOG_SOFTMAX NEG RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1 ROUND RSQRT SIGN SIN SOFTMAX SQRT SQUARE TANH
  ZEROS_LIKE DEPTH_TO_SPACE SPACE_TO_DEPTH SQUEEZE MATRIX_DIAG DENSIFY ( input:T ) output:T;
L2_NORMALIZATION ( input:T ) output:T =L2NormOptions;
AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D ( input:T ) output:T =Pool2DOptions;
BITCAST BUCKETIZE CAST COMPLEX_ABS DEQUANTIZE IMAG QUANTIZE RANK REAL SHAPE WHERE ( input );
ADD MUL BITWISE_XOR LOGICAL_AND LOGICAL_OR SQUARED_DIFFERENCE ( a:T b:T ) output:T +commutative;
MAXIMUM MINIMUM ( a:T b:T ) output:T =MaximumMinimumOptions +commutative;
SUB DIV FLOOR_DIV FLOOR_MOD POW ATAN2 RIGHT_SHIFT ( a:T b:T ) output:T;
EQUAL NOT_EQUAL ( a:T b:T ) +commutative;
LESS LESS_EQUAL GREATER GREATER_EQUAL ( a:T b:T );
PRELU ( input:T alpha:T ) output:T;
SELECT SELECT_V2 ( condition a:T b:T ) output:T;
ADD_N CONCATENATION PACK ( inputs:T* ) output:T;

CONV_2D DEPTHWISE_CONV_2D CONV_3D ( input filter bias? );
TRANSPOSE_CONV ( output_shape:ints filter input bias? );
CONV_3D_TRANSPOSE ( output_shape:ints filter input bias? ) =Conv3DOptions;
FULLY_CONNECTED ( input weights bias? ) output workspace? +padded;
BATCH_MATMUL ( a b );

RESHAPE ( input:T shape:ints? ) output:T;
BROADCAST_TO ( input:T shape:ints ) output:T;
TRANSPOSE ( input:T perm:ints ) output:T;
EXPAND_DIMS CUMSUM ( input:T axis:int ) output:T;
SLICE ( input:T begin:ints size:ints ) output:T;
STRIDED_SLICE ( input:T begin:ints end:ints strides:ints ) output:T;
PAD MIRROR_PAD ( input:T paddings:i32 ) output:T;
PADV2 ( input:T paddings:i32 constant_values:T? ) output:T;
TILE ( input:T multiples:ints ) output:T;
REVERSE_V2 ( input:T axis:ints ) output:T;
REVERSE_SEQUENCE ( input:T seq_lengths ) output:T;
SPLIT ( axis:int input:T ) outputs:T*;
SPLIT_V ( input:T size_splits:ints axis:int ) outputs:T*;
UNPACK ( input:T ) outputs:T*;
RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR ( input:T size:ints ) output:T;
SPACE_TO_BATCH_ND ( input:T block_shape:ints paddings:i32 ) output:T;
BATCH_TO_SPACE_ND ( input:T block_shape:ints crops:i32 ) output:T;
DILATE ( input:T dilations:ints padding_value:T ) output:T;
DYNAMIC_UPDATE_SLICE ( input:T update:T start_indices ) output:T;
GATHER GATHER_ND ( params:T indices ) output:T;
SCATTER_ND ( indices updates:T shape:ints ) output:T;
EMBEDDING_LOOKUP ( ids:i32 table );
MATRIX_SET_DIAG ( input:T diagonal:T ) output:T;

MEAN SUM REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD ( input:T axis:ints ) output:T =ReducerOptions;
ARG_MAX ARG_MIN ( input axis:int );
TOPK_V2 ( input:T k:int ) values:T indices;
UNIQUE ( input:T ) values:T indices;
SEGMENT_SUM ( input:T segment_ids:i32 ) output:T;
UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_SUM
  ( input:T segment_ids:i32 num_segments:int ) output:T;
RFFT2D ( input fft_length:ints );
FILL ( dims:ints value:T ) output:T;
RANGE ( start:T limit:T delta:T ) output:T;
ONE_HOT ( indices depth:int on_value:T off_value:T ) output:T;
SPARSE_TO_DENSE ( indices output_shape values:T default_value:T ) output:T;
BROADCAST_ARGS ( a:T b:T ) output:T;

RANDOM_UNIFORM RANDOM_STANDARD_NORMAL ( shape:ints ) =RandomOptions +effects;
MULTINOMIAL ( logits num_samples:int ) =RandomOptions +effects;
VAR_HANDLE ( ) +effects;
READ_VARIABLE ( resource ) +effects;
ASSIGN_VARIABLE ( resource value ) outputs* +effects;
UNIDIRECTIONAL_SEQUENCE_RNN ( inputs* ) outputs* =SequenceRNNOptions +effects;
BIDIRECTIONAL_SEQUENCE_LSTM BIDIRECTIONAL_SEQUENCE_RNN RNN SVDF CALL CALL_ONCE IF WHILE DELEGATE HASHTABLE
  HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE STABLEHLO_CASE STABLEHLO_COMPOSITE STABLEHLO_CUSTOM_CALL
  STABLEHLO_REDUCE STABLEHLO_REDUCE_WINDOW STABLEHLO_SCATTER STABLEHLO_SORT STABLEHLO_WHILE ATTENTION GRU RUN_MODEL
  ( inputs* ) outputs* +effects;
LSTM UNIDIRECTIONAL_SEQUENCE_LSTM ( inputs* ) outputs* +effects +intermediates;

INSTANCE_NORM ( input:T gamma:T beta:T ) output:T;
RMS_NORM ( input:T gamma:T ) output:T;
ROPE ( input:T sin_table:T cos_table:T ) output:T
)"
