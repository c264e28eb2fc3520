// Written by scripts/tables/mnn.py from mnn 3.6.1.
R"(
enum AvgPoolCountType DEFAULT INCLUDE_PADDING EXCLUDE_PADDING;
enum BinaryOpOperation ADD SUB MUL DIV MAX_TEMP MIN_TEMP POW REALDIV MINIMUM MAXIMUM GREATER GREATER_EQUAL
  LESS FLOORDIV SquaredDifference EQUAL LESS_EQUAL FLOORMOD MOD=19 ATAN2 LOGICALOR NOTEQUAL BITWISE_AND
  BITWISE_OR BITWISE_XOR LOGICALXOR LEFTSHIFT RIGHTSHIFT MUL_SILU;
enum BorderMode ZEROS CLAMP REFLECTION CUBE;
enum CoordinateTransformationMode NotSet AlignCorners HalfPixels PytorchHalfPixels Asymmetric
  TensorflowHalfPixels TensorflowCropAndResize;
enum CropAndResizeMethod BILINEAR NEAREST;
enum DataType DT_INVALID DT_FLOAT DT_DOUBLE DT_INT32 DT_UINT8 DT_INT16 DT_INT8 DT_STRING DT_COMPLEX64 DT_INT64
  DT_BOOL DT_QINT8 DT_QUINT8 DT_QINT32 DT_BFLOAT16 DT_QINT16 DT_QUINT16 DT_UINT16 DT_COMPLEX128 DT_HALF
  DT_RESOURCE DT_VARIANT;
enum DepthToSpaceMode DCR CRD;
enum EltwiseType PROD SUM MAXIMUM SUB;
enum FilterType NEAREST BILINEAR BICUBIC;
enum ForwardType CPU METAL CUDA OPENCL AUTO NNAPI OPENGLES VULKAN;
enum FusedActivation kTfLiteActNone kTfLiteActRelu kTfLiteActRelu1 kTfLiteActRelu6 kTfLiteActTanh
  kTfLiteActSignBit kTfLiteActSigmoid;
enum ImageFormatType RGBA RGB BGR GRAY BGRA YCrCb YUV HSV XYZ BGR555 BGR565 YUV_NV21 YUV_NV12 YUV_I420
  HSV_FULL;
enum MNN_DATA_FORMAT NCHW NHWC NC4HW4 NHWC4 UNKNOWN;
enum ModeFormat TENSORFLOW TFLITE;
enum NetSource CAFFE TENSORFLOW TFLITE ONNX TORCH;
enum OpType AbsVal QuantizedAdd ArgMax AsString InstanceNorm BatchToSpaceND Copy BinaryOp Bnll Cast Concat
  Const Convolution ConvolutionDepthwise Crop CropAndResize ImageProcess Deconvolution DeconvolutionDepthwise
  Dequantize DetectionOutput Dropout Eltwise ELU Unique Exp ExpandDims Fill Flatten Im2Col Gather GatherV2
  Im2Seq InnerProduct Input Interp Log LRN LSTM MatMul MoE NonMaxSuppression NonMaxSuppressionV2 Normalize
  Pack Padding Permute Pooling Power PReLU PriorBox Proposal QuantizedAvgPool QuantizedBiasAdd QuantizedConcat
  QuantizedDepthwiseConv2D QuantizedLogistic RasterAndInterpolate QuantizedMaxPool Texture RasterDiff
  QuantizedReshape QuantizedSoftmax QuantizeMaxMin QuantizeV2 Range Rank ReduceJoin Reduction ReLU ReLU6
  RequantizationRange Requantize Reshape Resize RNN ROIPooling Scale Selu Seq2Out Shape Sigmoid Size Slice
  SliceTf Softmax SpaceToBatchND SpatialProduct Col2Im Segment Squeeze StridedSlice CastLike StringSplit
  StringToNumber TanH TfQuantizedConv2D Threshold Tile TopKV2 Transpose UnaryOp Unpack Where Moments
  RNNSequenceGRU BatchMatMul Unsqueeze CosineSimilarity DepthToSpace SpaceToDepth ReverseSequence Pooling3D
  Convolution3D MatrixBandPart GatherND DetectionPostProcess UnravelIndex ScatterNd OneHot BroadcastTo
  Dilation2D Interp3D Raster=128 ConvertTensor ArgMin LinSpace RandomUniform TensorArray TensorArraySize
  TensorArrayRead TensorArrayWrite TensorArrayGather TensorArrayScatter TensorArraySplit TensorArrayConcat
  LSTMBlockCell Reverse ROIAlign RandomNormal TensorArrayInsert TensorArrayErase EyeLike CumSum Det CumProd
  ScatterElements GatherElements Svd Histogram DynamicQuant Stft Plugin=256 Select ZerosLike Broastcast
  SetDiff1D ReluGrad Identity PoolGrad SoftmaxGrad Conv2DBackPropFilter TrainableParam BatchNorm
  ConvTranspose3D ZeroGrad Attention=299 FmhaV2 Fmhca SeqLen2Spatial SplitGeLU GroupNorm LinearAttention RoPE
  Extra=512 ConvInt8 Int8ToFloat DepthwiseConvInt8 FloatToInt8=517 EltwiseInt8 While=600 If LayerNorm=603
  GridSample;
enum PadMode CAFFE VALID SAME;
enum PadValueMode CONSTANT REFLECT SYMMETRIC EDGE;
enum PoolPadType CAFFE VALID SAME;
enum PoolType MAXPOOL AVEPOOL;
enum QuantizeAlgo DEFAULT OVERFLOW_AWARE WINOGRAD_AWARE;
enum QuantizeMode MIN_COMBINED MIN_FIRST SCALED;
enum QuantizeRoundMode HALF_AWAY_FROM_ZERO HALF_TO_EVEN;
enum ReductionType SUM ASUM SUMSQ MEAN MAXIMUM MINIMUM PROD ANY ALL;
enum SampleMode BILINEAR NEAREST;
enum ScaleStorageType FP32 FP16;
enum SparseAlgo RANDOM SIMD_OC;
enum UnaryOpOperation ABS NEG FLOOR CEIL SQUARE SQRT RSQRT EXP LOG SIN COS TAN ASIN ACOS ATAN RECIPROCAL LOG1P
  BNLL ACOSH SINH ASINH ATANH SIGN ROUND COSH ERF ERFC ERFINV EXPM1 SIGMOID TANH HARDSWISH GELU GELU_STANDARD
  SILU;
enum Usage INFERENCE TRAIN INFERENCE_STATIC;
enum WrapType CLAMP_TO_EDGE ZERO REPEAT;
union OpParameter QuantizedAdd=1 ArgMax AsString Axis BatchNorm BinaryOp Blob CastParam Convolution2D Crop
  CropAndResize Dequantize DetectionOutput Eltwise ExpandDims Fill Flatten Gather GatherV2 InnerProduct Input
  Interp LRN LSTM MatMul NonMaxSuppressionV2 Normalize PackParam Permute Plugin Pool PRelu PriorBox Proposal
  QuantizedAvgPool QuantizedBiasAdd QuantizedConcat QuantizedLogistic QuantizedMatMul QuantizedMaxPool
  QuantizedRelu QuantizedRelu6 QuantizedReshape QuantizedSoftmax QuantizeMaxMin QuantizeV2 Range Rank
  ReduceJoin ReductionParam Relu Relu6 RequantizationRange Requantize Reshape Resize RoiParameters Scale Selu
  Size Slice SliceTf SpaceBatch SqueezeParam StridedSliceParam TensorConvertInfo TfQuantizedConv2D TopKV2
  Transpose UnaryOp MomentsParam RNNParam BatchMatMulParam QuantizedFloatParam DepthSpaceParam EltwiseInt8
  ReverseSequenceParam Extra Pool3D Convolution3D ELU DetectionPostProcessParam OneHotParam PadParam
  WhileParam IfParam RandomUniform LayerNorm TensorArray LSTMBlockCell GridSample LoopParam ImageProcessParam
  CumSum GroupNorm FmhaV2Param FmhcaParam AttentionParam StftParam LinearAttentionParam ShapeParam RoPEParam;
table ArgMax outMaxVal:i32 topK:i32 axis:i32 softmaxThreshold:i32;
table AsString T:i32/DataType precision:i32 scientific:bool shortest:bool width:i32 fillString:str;
table AttentionParam kv_cache:bool=1 kv_shared_layer:str layer_index:i32=-1 kv_shared_layer_index:i32=-1
  mhq_quant:[TensorQuantInfo] output_c4:bool attnScale:f32;
table Attribute s:str i:i32 b:bool key:str type:i32/DataType f:f32 tensor:Blob list:ListValue
  func:NamedAttrList;
table Axis axis:i32;
table BatchMatMulParam adjX:bool adjY:bool;
table BatchNorm channels:i32 slopeData:[f32] meanData:[f32] varData:[f32] biasData:[f32] Adata:[f32]
  Bdata:[f32] epsilon:f32=0.001;
table BinaryOp opType:i32/BinaryOpOperation T:i32/DataType=1 activationType:i32;
table Blob dims:[i32] dataFormat:i8/MNN_DATA_FORMAT dataType:i32/DataType=1 uint8s:[u8] int8s:[i8]
  int32s:[i32] int64s:[i64] float32s:[f32] strings:[str] external:[i64];
table CastParam srcT:i32/DataType dstT:i32/DataType;
table Convolution2D common:Convolution2DCommon weight:[f32] bias:[f32] quanParameter:IDSTQuan
  symmetricQuan:QuantizedFloatParam sparseParameter:SparseCommon external:[i64];
table Convolution2DCommon padX:i32 padY:i32 kernelX:i32=1 kernelY:i32=1 strideX:i32=1 strideY:i32=1
  dilateX:i32=1 dilateY:i32=1 padMode:i8/PadMode group:i32=1 outputCount:i32 inputCount:i32 relu:bool
  relu6:bool pads:[i32] outPads:[i32] hasOutputShape:bool;
table Convolution3D common:Convolution3DCommon weight:[f32] bias:[f32] external:[i64];
table Convolution3DCommon dilates:[i32] strides:[i32] kernels:[i32] pads:[i32] padMode:i8/PadMode
  inputCount:i32 outputCount:i32 relu:bool relu6:bool group:i32=1 outPads:[i32] hasOutputShape:bool;
table Crop axis:i32=2 offset:[i32];
table CropAndResize extrapolationValue:f32 method:i8/CropAndResizeMethod;
table CumSum exclusive:bool reverse:bool;
table DepthSpaceParam blockSize:i32 mode:i8/DepthToSpaceMode;
table Dequantize inputQuantizedParam:QuantizedParam mode:i8/QuantizeMode modelFormat:i8/ModeFormat
  type:i32/DataType;
table DetectionOutput classCount:i32 nmsThresholdold:f32 nmsTopK:i32 keepTopK:i32 confidenceThreshold:f32
  shareLocation:i32 backgroundLable:i32 varianceEncodedTarget:i32 codeType:i32 objectnessScore:f32=0.01;
table DetectionPostProcessParam maxDetections:i32 maxClassesPerDetection:i32 detectionsPerClass:i32
  nmsScoreThreshold:f32 iouThreshold:f32 numClasses:i32 useRegularNMS:bool centerSizeEncoding:[f32];
table ELU alpha:f32;
table Eltwise type:i8/EltwiseType coeff:[f32];
table EltwiseInt8 type:i8/EltwiseType inputQuan0:QuantizedFloatParam inputQuan1:QuantizedFloatParam
  outputQuan:QuantizedFloatParam;
table ExpandDims T:i32/DataType Tdim:i32/DataType axis:i32;
table Extra type:str engine:str info:[i8] attr:[Attribute] vector:bool;
table ExtraInfo buffer:[i8] name:str version:str;
table Fill;
table Flatten axis:i32 endAxis:i32;
table FmhaV2Param heads:i32;
table FmhcaParam heads:i32;
table Gather Tindices:i32/DataType Tparams:i32/DataType validateIndices:bool axis:i32;
table GatherV2 Taxis:i32/DataType Tindices:i32/DataType Tparams:i32/DataType;
table GridSample mode:i8/SampleMode paddingMode:i8/BorderMode alignCorners:bool backward:bool;
table GroupNorm axis:i32 epsilon:f32 gamma:[f32] beta:[f32] group:i32=1 bSwish:i32 external:[i64];
table IDSTQuan buffer:[i8] alpha:[f32] type:i32 useInt32:bool quantScale:f32 scaleIn:f32 scaleOut:f32
  aMaxOrBits:i32 aMin:i32 readType:i32 has_scaleInt:bool shapeInt32:bool weightSize:u32 index:[u32]
  alphaFp16:[u16] scaleStorage:i8/ScaleStorageType;
table IfParam then_graph:str else_graph:str aliases_inputs:[StringVec] aliases_outputs:[StringVec];
table ImageProcessParam filterType:i8/FilterType sourceFormat:i32/ImageFormatType
  destFormat:i32/ImageFormatType wrap:i8/WrapType mean:[f32] normal:[f32] transform:[f32] paddingValue:i8
  shape:[i32] outputType:i32/DataType draw:bool;
table InnerProduct outputCount:i32 biasTerm:i32 weightSize:i32 weight:[f32] bias:[f32] axis:i32 transpose:bool
  quanParameter:IDSTQuan;
table Input dims:[i32] dtype:i32/DataType=1 dformat:i8/MNN_DATA_FORMAT=2;
table Interp widthScale:f32 heightScale:f32 outputWidth:i32 outputHeight:i32 resizeType:i32 alignCorners:bool
  halfPixelCenters:bool widthOffset:f32 heightOffset:f32 cubicCoeffA:f32=-0.75
  ctm:i8/CoordinateTransformationMode depthScale:f32 outputDepth:i32 depthOffset:f32;
table LRN regionType:i32 localSize:i32 alpha:f32 beta:f32 bias:f32=1.0;
table LSTM outputCount:i32 weightSize:i32 clippingThreshold:f32 weightI:Blob weightH:Blob bias:Blob
  weightIQ:Blob weightIA:Blob quantScale:f32;
table LSTMBlockCell cell_clip:f32=3.0 forget_bias:f32=1.0 use_peephole:bool;
table LayerNorm axis:[i32] epsilon:f32 gamma:[f32] beta:[f32] group:i32=1 external:[i64] useRMSNorm:bool;
table LinearAttentionParam attn_type:str num_k_heads:i32 num_v_heads:i32 head_k_dim:i32 head_v_dim:i32
  use_qk_l2norm:bool;
table ListValue s:[str] i:[i32] f:[f32] b:[bool] type:[i32/DataType];
table LoopParam tensorNumber:i32 outputIndexes:[i32] inputIndexes:[i32] extraTensorInfos:[TensorDescribe]
  parallel:bool=1 loopNumber:i32 commands:[RegionCommand] initCommand:[RegionCommand];
table MatMul T:i32/DataType transposeA:bool transposeB:bool weight:[f32] bias:[f32];
table MomentsParam dim:[i32] keepDims:bool=1 dType:i32/DataType=1;
table NamedAttrList name:str attr:[Attribute];
table Net bizCode:str extraTensorDescribe:[TensorDescribe] extraInfo:ExtraInfo oplists:[Op] outputName:[str]
  preferForwardType:i8/ForwardType sourceType:i8/NetSource tensorName:[str] tensorNumber:i32 usage:i8/Usage
  subgraphs:[SubGraphProto] mnn_uuid:str;
table NonMaxSuppressionV2;
table Normalize acrossSpatial:i32 channelShared:i32 eps:f32 scale:[f32];
table OneHotParam dType:i32/DataType=1 axis:i32=-1;
table Op inputIndexes:[i32] main:OpParameter name:str outputIndexes:[i32] type:i32/OpType
  defaultDimentionFormat:i8/MNN_DATA_FORMAT=1 externalPath:str;
table PRelu slopeCount:i32 slope:[f32];
table PackParam dataType:i32/DataType axis:i32;
table PadParam mode:i8/PadValueMode;
table Permute dims:[i32];
table Plugin type:str attr:[Attribute];
table Pool padX:i32 padY:i32 isGlobal:bool kernelX:i32 kernelY:i32 strideX:i32 strideY:i32 type:i8/PoolType
  padType:i8/PoolPadType dataType:i32/DataType=1 ceilModel:bool=1 pads:[i32] countType:i8/AvgPoolCountType;
table Pool3D strides:[i32] kernels:[i32] pads:[i32] type:i8/PoolType padType:i8/PoolPadType isGlobal:bool;
table PriorBox minSizes:[f32] maxSizes:[f32] aspectRatios:[f32] variances:[f32] flip:bool clip:bool
  imageWidth:i32 imageHeight:i32 stepWidth:i32 stepHeight:i32 offset:f32;
table Proposal featStride:i32 baseSize:i32 preNmsTopN:i32 afterNmsTopN:i32 nmsThreshold:f32 minSize:i32
  ratios:Blob scales:Blob anchors:Blob;
table QuantizeMaxMin T:i32/DataType;
table QuantizeV2 type:i32/DataType mode:i8/QuantizeMode roundMode:i8/QuantizeRoundMode;
table QuantizedAdd activationType:i8/FusedActivation input1QuantizedParam:QuantizedParam
  input2QuantizedParam:QuantizedParam outputQuantizedParam:QuantizedParam;
table QuantizedAvgPool kernelX:i32 kernelY:i32 modelFormat:i8/ModeFormat outputActivationMax:i32
  outputActivationMin:i32 padType:i8/PoolPadType padX:i32 padY:i32 strideX:i32 strideY:i32 type:i32/DataType;
table QuantizedBiasAdd bias:[i32] inputType:i32/DataType max:i32 min:i32 outputType:i32/DataType;
table QuantizedConcat activationType:i8/FusedActivation axis:i32 inputScale:[f32] inputZeroPoint:[i32]
  outputQuantizedParam:QuantizedParam;
table QuantizedFloatParam weight:[i8] bias:[i32] scale:[f32] tensorScale:[f32] method:i8/QuantizeAlgo
  nbits:i32=8 zeroPoint:i8 outputZeroPoint:i8 clampMin:i8=-128 clampMax:i8=127 winogradAttr:[i32]
  outputDataType:i32/DataType=6 floatzeros:[f32];
table QuantizedLogistic inputQuantizedParam:QuantizedParam outputQuantizedParam:QuantizedParam;
table QuantizedMatMul transposeA:bool transposeB:bool;
table QuantizedMaxPool kernelX:i32 kernelY:i32 modelFormat:i8/ModeFormat outputActivationMax:i32
  outputActivationMin:i32 padType:i8/PoolPadType padX:i32 padY:i32 strideX:i32 strideY:i32 type:i32/DataType;
table QuantizedParam zeroPoint:i32 scale:f32;
table QuantizedRelu type:i32/DataType;
table QuantizedRelu6 type:i32/DataType;
table QuantizedReshape dims:[i32] modelFormat:i8/ModeFormat;
table QuantizedSoftmax beta:f32 inputScale:f32;
table RNNParam numUnits:i32 isBidirectionalRNN:bool linearBeforeReset:bool keepAllOutputs:bool
  fwGateWeight:Blob fwGateBias:Blob fwCandidateWeight:Blob fwCandidateBias:Blob fwRecurrentBias:Blob
  bwGateWeight:Blob bwGateBias:Blob bwCandidateWeight:Blob bwCandidateBias:Blob bwRecurrentBias:Blob;
table RandomUniform seed:i32 seed2:i32 type:i32/DataType=1 low:f32 high:f32=1.0;
table Range Tidx:i32/DataType;
table Rank;
table ReduceJoin keepDims:bool separator:str;
table ReductionParam operation:i8/ReductionType dim:[i32] coeff:f32 keepDims:bool dType:i32/DataType=1;
table Region src:View dst:View size:[i32] origin:i32;
table RegionCommand op:Op steps:[i32] size:[i32] indexes:[i32] view:[View] fuse:i32=-1 iterIndexes:[i32];
table Relu slope:f32;
table Relu6 minValue:f32 maxValue:f32=6.0;
table RequantizationRange;
table Requantize;
table Reshape dims:[i32] dimType:i8/MNN_DATA_FORMAT;
table Resize xScale:f32 yScale:f32;
table ReverseSequenceParam batchDim:i32 seqDim:i32;
table RoPEParam rope_cut_head_dim:i32 num_head:i32 kv_num_head:i32 head_dim:i32 q_norm:LayerNorm
  k_norm:LayerNorm;
table RoiParameters pooledWidth:i32 pooledHeight:i32 spatialScale:f32 samplingRatio:i32=-1 aligned:bool
  poolType:i8/PoolType=1 outputGrad:bool;
table Scale channels:i32 scaleData:[f32] biasData:[f32] external:[i64];
table Selu scale:f32 alpha:f32;
table ShapeParam hasStart:bool start:i32 hasEnd:bool end:i32;
table Size outputDataType:i32/DataType;
table Slice axis:i32 slicePoints:[i32] sourceType:i8/NetSource;
table SliceTf T:i32/DataType;
table SpaceBatch blockShape:Blob padding:Blob;
table SparseCommon method:i8/SparseAlgo args:[Attribute];
table SqueezeParam squeezeDims:[i32];
table StftParam n_fft:i32 hop_length:i32 abs:bool=1;
table StridedSliceParam Index:i32/DataType T:i32/DataType beginMask:i32 endMask:i32 ellipsisMask:i32
  newAxisMask:i32 shrinkAxisMask:i32 fromType:i32;
table StringVec data:[str];
table SubGraphProto name:str inputs:[i32] outputs:[i32] tensors:[str] nodes:[Op]
  extraTensorDescribe:[TensorDescribe];
table TensorArray dynamic_size:bool identical_element_shapes:bool element_shape:[i32] T:i32/DataType=1
  axis:i32 keepdims:bool=1 new_axis:bool;
table TensorConvertInfo source:i8/MNN_DATA_FORMAT dest:i8/MNN_DATA_FORMAT;
table TensorDescribe blob:Blob index:i32 name:str regions:[Region] quantInfo:TensorQuantInfo;
table TensorQuantInfo scale:f32 zero:f32 min:f32=-128.0 max:f32=127.0 type:i32/DataType;
table TfQuantizedConv2D bias:[i32] biasflag:bool common:Convolution2DCommon weight:[u8]
  activationType:i8/FusedActivation multiplier:i32 outMax:i32 outMin:i32 shift:i32
  biasQuantizedParam:QuantizedParam depthMultiplier:i32 filterQuantizedParam:QuantizedParam
  inputQuantizedParam:QuantizedParam modelFormat:i8/ModeFormat outputQuantizedParam:QuantizedParam;
table TopKV2 T:i32/DataType=1 sorted:bool largest:bool=1;
table Transpose Tperm:i32/DataType;
table UnaryOp opType:i32/UnaryOpOperation T:i32/DataType tableInt8:[i8];
table View offset:i32 stride:[i32];
table WhileParam cond_graph:str body_graph:str aliases_inputs:[StringVec] aliases_outputs:[str]
  aliases_updates:[StringVec];
)"
