#include "runtime/dialects/pnnx/op_table.h"

namespace rulec::pnnx {
namespace {

// tests/outside/test_pnnx.py checks this table against the converter.
constexpr Family table[] = {
    // The format's own
    {"pnnx.Expression", "*operands expr:str"},
    {"pnnx.SliceIndexes", "*operands indexes:strs"},
    {"prim::TupleConstruct prim::ListConstruct", "*elements"},
    {"prim::TupleUnpack prim::ListUnpack", "input -> *elements"},

    // Activations
    {"nn.Identity nn.Dropout nn.Dropout#d nn.AlphaDropout nn.Hardsigmoid nn.Hardswish nn.LogSigmoid nn.Mish "
     "nn.ReLU nn.ReLU6 nn.SELU nn.SiLU nn.Sigmoid nn.Softmax2d nn.Softsign nn.Tanh nn.Tanhshrink "
     "F.hardsigmoid F.hardswish F.logsigmoid F.mish F.relu F.relu6 F.selu F.sigmoid F.silu F.softsign F.tanh "
     "F.tanhshrink",
     "input"},
    {"F.dropout F.dropout#d F.alpha_dropout F.feature_alpha_dropout", "input p:float? training:bool?"},
    {"nn.CELU nn.ELU F.celu F.elu", "input alpha:float=1.0"},
    {"nn.GELU F.gelu", "input approximate:str=none"},
    {"nn.Hardshrink nn.Softshrink F.hardshrink F.softshrink", "input lambd:float=0.5"},
    {"nn.Hardtanh F.hardtanh", "input min_val:float=-1.0 max_val:float=1.0"},
    {"nn.LeakyReLU F.leaky_relu", "input negative_slope:float=0.01"},
    {"nn.RReLU F.rrelu", "input lower:float? upper:float?"},
    {"nn.Softplus F.softplus", "input beta:float=1.0 threshold:float=20.0"},
    {"nn.Threshold F.threshold", "input threshold:float value:float"},
    {"nn.Softmax nn.Softmin nn.LogSoftmax F.softmax F.softmin F.log_softmax", "input dim:int"},
    {"nn.GLU F.glu", "input dim:int=-1"},
    {"nn.PReLU", "input @weight num_parameters:int=1"},
    {"F.prelu", "input weight"},

    // Layers with weights
    {"nn.Linear", "input @weight @bias=False in_features:int out_features:int"},
    {"nn.Conv#d", "input @weight @bias=False in_channels:int out_channels:int kernel_size:ints stride:ints? "
                  "padding:ints? dilation:ints? groups:int=1 padding_mode:str=zeros"},
    {"nn.ConvTranspose#d", "input @weight @bias=False in_channels:int out_channels:int kernel_size:ints "
                           "stride:ints? padding:ints? output_padding:ints? dilation:ints? groups:int=1"},
    {"torchvision.ops.DeformConv2d",
     "input offset mask? @weight @bias=False in_channels:int out_channels:int "
     "kernel_size:ints stride:ints? padding:ints? dilation:ints? groups:int=1"},
    {"nn.Embedding", "input @weight num_embeddings:int embedding_dim:int sparse:bool=False"},
    {"F.linear", "input weight bias=None"},
    {"F.conv#d", "input weight bias=None stride:ints? padding:ints? dilation:ints? groups:int=1"},
    {"F.conv_transpose#d",
     "input weight bias=None stride:ints? padding:ints? output_padding:ints? dilation:ints? groups:int=1"},
    {"F.embedding", "input weight scale_grad_by_freq:bool=False sparse:bool=False"},
    {"nn.RNN nn.GRU nn.LSTM",
     "input h|initial_h? c|initial_c? @weight_ih_l#? @weight_hh_l#? @weight_hr_l#? @bias_ih_l#? "
     "@bias_hh_l#? input_size:int "
     "hidden_size:int num_layers:int=1 bias:bool=True batch_first:bool=False bidirectional:bool=False "
     "nonlinearity:str? proj_size:int? -> output h? c?"},
    {"nn.MultiheadAttention",
     "query|input key? value? attn_mask? key_padding_mask? @in_proj_weight? @in_proj_bias? @q_proj_weight? "
     "@k_proj_weight? @v_proj_weight? @bias_k? @bias_v? @out_proj.weight @out_proj.bias? embed_dim:int "
     "num_heads:int kdim:int? vdim:int? bias:bool=True add_bias_kv:bool=False add_zero_attn:bool=False "
     "batch_first:bool=False -> output weights?"},
    {"F.scaled_dot_product_attention", "query key value attn_mask=None dropout_p:float=0.0 "
                                       "is_causal:bool=False scale:float? enable_gqa:bool?"},

    // Quantization
    {"nn.quantized.Conv2d nn.intrinsic.quantized.ConvReLU2d",
     "input @weight @bias=False @weight.q_per_channel_scales? @weight.q_per_channel_zero_points? "
     "in_channels:int out_channels:int kernel_size:ints stride:ints? padding:ints? dilation:ints? "
     "groups:int=1 "
     "padding_mode:str=zeros scale:float zero_point:int"},
    {"nn.quantized.Linear nn.intrinsic.quantized.LinearReLU",
     "input @weight @bias=False @weight.q_per_channel_scales? @weight.q_per_channel_zero_points? "
     "in_features:int out_features:int scale:float zero_point:int"},
    {"nn.quantized.Quantize", "input scale:float zero_point:int dtype:str"},
    {"torch.quantize_per_tensor",
     "input scale|input_scale? zero_point|input_zero_point? scale:float zero_point:int dtype:str"},
    {"nn.quantized.DeQuantize torch.dequantize", "input"},

    // Normalization
    {"nn.BatchNorm#d",
     "input @running_mean @running_var @weight? @bias? num_features:int eps:float=1e-5 affine:bool=True"},
    {"nn.InstanceNorm#d",
     "input @running_mean? @running_var? @weight? @bias? num_features:int eps:float=1e-5 affine:bool=False "
     "track_running_stats:bool=False"},
    {"nn.GroupNorm", "input @weight? @bias? num_groups:int num_channels:int eps:float=1e-5 affine:bool=True"},
    {"nn.LayerNorm",
     "input @weight? @bias? normalized_shape:ints eps:float=1e-5 elementwise_affine:bool=True"},
    {"nn.RMSNorm", "input @weight? normalized_shape:ints eps:float=None elementwise_affine:bool=True"},
    {"nn.LocalResponseNorm F.local_response_norm",
     "input size:int alpha:float=1e-4 beta:float=0.75 k:float=1.0"},
    {"F.batch_norm F.instance_norm",
     "input running_mean=None running_var=None weight=None bias=None eps:float=1e-5"},
    {"F.group_norm", "input weight=None bias=None num_groups:int eps:float=1e-5"},
    {"F.layer_norm", "input weight=None bias=None normalized_shape:ints eps:float=1e-5"},
    {"F.rms_norm", "input weight=None normalized_shape:ints eps:float=None"},
    {"F.normalize", "input p:float=2.0 dim:int=1 eps:float=1e-12"},
    {"F.pairwise_distance", "x1 x2 p:float=2.0 eps:float=1e-6 keepdim:bool=False"},

    // Windows, padding and resizing
    {"nn.AvgPool#d F.avg_pool#d",
     "input kernel_size:ints stride:ints=None padding:ints? ceil_mode:bool=False "
     "count_include_pad:bool=True divisor_override:int?"},
    {"nn.MaxPool#d F.max_pool#d", "input kernel_size:ints stride:ints=None padding:ints? dilation:ints? "
                                  "ceil_mode:bool=False return_indices:bool=False -> output indices?"},
    {"nn.LPPool#d F.lp_pool#d",
     "input norm_type:float kernel_size:ints stride:ints=None ceil_mode:bool=False"},
    {"nn.AdaptiveAvgPool#d F.adaptive_avg_pool#d", "input output_size? output_size:ints?"},
    {"nn.AdaptiveMaxPool#d F.adaptive_max_pool#d",
     "input output_size? output_size:ints? return_indices:bool=False -> output indices?"},
    {"nn.Fold F.fold", "input output_size:ints kernel_size:ints stride:ints? padding:ints? dilation:ints?"},
    {"nn.Unfold F.unfold", "input kernel_size:ints stride:ints? padding:ints? dilation:ints?"},
    {"nn.ConstantPad#d", "input padding:ints value:float"},
    {"nn.ReflectionPad#d nn.ReplicationPad#d nn.ZeroPad#d", "input padding:ints"},
    {"F.pad", "input pad? pad:ints? mode:str=constant value:float=None"},
    {"nn.Upsample F.upsample F.interpolate", "input size? size:ints? scale_factor:floats? mode:str=nearest "
                                             "align_corners:bool? recompute_scale_factor:bool?"},
    {"nn.UpsamplingBilinear2d nn.UpsamplingNearest2d F.upsample_bilinear F.upsample_nearest",
     "input size? size:ints? scale_factor:floats? align_corners:bool?"},
    {"nn.ChannelShuffle", "input groups:int"},
    {"nn.PixelShuffle F.pixel_shuffle", "input upscale_factor:int"},
    {"nn.PixelUnshuffle F.pixel_unshuffle", "input downscale_factor:int"},
    {"F.affine_grid", "theta size? size:ints? align_corners:bool?"},
    {"F.grid_sample", "input grid mode:str=bilinear padding_mode:str=zeros align_corners:bool?"},
    {"torchvision.ops.RoIAlign",
     "input rois output_size:ints spatial_scale:float sampling_ratio:int aligned:bool=False"},

    // Layout
    {"Tensor.reshape Tensor.view", "input shape? shape:ints?"},
    {"Tensor.permute torch.permute", "input dims? dims:ints?"},
    {"torch.transpose", "input dim0? dim1? dim0:int? dim1:int?"},
    {"torch.flatten", "input start_dim? end_dim? start_dim:int=0 end_dim:int=-1"},
    {"Tensor.unflatten", "input dim:int sizes:ints"},
    {"torch.squeeze", "input dim:ints?"},
    {"torch.unsqueeze", "input dim:int"},
    {"Tensor.expand", "input shape? sizes? shape:ints? sizes:ints?"},
    {"Tensor.repeat", "input sizes? sizes:ints?"},
    {"torch.tile torch.flip", "input dims? dims:ints?"},
    {"Tensor.expand_as Tensor.reshape_as Tensor.view_as Tensor.type_as", "input other"},
    {"torch.t Tensor.contiguous torch.view_as_complex torch.view_as_real torch.real torch.imag", "input"},
    {"torch.clone", "input memory_format:str?"},
    {"Tensor.to", "input dtype:str? copy:bool=False memory_format:str?"},
    {"Tensor.size", "input dim:int?"},
    {"torch.as_strided", "input size:ints stride:ints storage_offset:int?"},
    {"torch.roll", "input shifts:ints dims:ints?"},
    {"torch.diag", "input diagonal:int=0"},
    {"torch.repeat_interleave", "input repeats? repeats:int? dim:int=None"},
    {"torch.cat torch.stack", "*tensors dim:int=0"},
    {"torch.chunk", "input chunks:int dim:int=0 -> *parts"},
    {"torch.split", "tensor split_size_or_sections:ints dim:int=0 -> *parts"},
    {"torch.tensor_split", "input indices:ints? sections:int? dim:int=0 -> *parts"},
    {"torch.unbind", "input dim:int=0 -> *parts"},

    // Indexing
    {"Tensor.index", "input expr? expr:str?"},
    {"Tensor.index_put",
     "input indices_expr|indices? values? indices_expr:str? values:float? accumulate:bool=False"},
    {"Tensor.select", "input index? dim:int index:int?"},
    {"Tensor.slice", "input start? end? dim:int? start:int? end:int? step:int? dims:ints? starts:ints? "
                     "ends:ints? steps:ints? selects:ints?"},
    {"Tensor.slice_copy torch.slice_scatter",
     "input src dim:int? start:int? end:int? step:int? dims:ints? "
     "starts:ints? ends:ints? steps:ints? selects:ints? select:int?"},
    {"Tensor.copy", "self src"},
    {"Tensor.fill", "input value? value:float?"},
    {"Tensor.masked_fill", "input mask value? value:float?"},
    {"torch.masked_select", "input mask"},
    {"torch.narrow", "input dim:int start:int length:int"},
    {"torch.gather torch.index_select", "input index dim:int"},
    {"torch.scatter_add", "input index src dim:int"},
    {"torch.where", "condition input? other? input:float? other:float?"},

    // Arithmetic. Most of it is inside expressions.
    {"torch.abs torch.acos torch.acosh torch.asin torch.asinh torch.atan torch.atanh torch.ceil torch.cos "
     "torch.cosh torch.erf torch.exp torch.expm1 torch.floor torch.lgamma torch.log torch.log10 torch.log1p "
     "torch.neg torch.positive torch.reciprocal torch.round torch.rsqrt torch.sign torch.sin torch.sinh "
     "torch.sqrt torch.square torch.tan torch.tanh torch.trunc torch.bitwise_not torch.logical_not",
     "input"},
    {"torch.add torch.sub torch.mul torch.div torch.floor_divide torch.fmod torch.remainder torch.atan2 "
     "torch.maximum torch.minimum torch.logaddexp torch.eq torch.ne torch.lt torch.le torch.gt torch.ge "
     "torch.bitwise_and torch.bitwise_or torch.bitwise_xor torch.bitwise_left_shift "
     "torch.bitwise_right_shift "
     "torch.logical_and torch.logical_or torch.logical_xor",
     "input other? other:float?"},
    {"torch.pow", "input exponent? exponent:float?"},
    {"torch.clamp", "input min? max? min:float=None max:float=None"},
    {"torch.complex", "real imag"},
    {"torch.matmul", "input other"},
    {"torch.mm torch.bmm", "input mat2"},
    {"torch.mv", "input vec"},
    {"torch.cross", "input other dim:int?"},
    {"torch.addmm", "input mat1 mat2 alpha:float=1 beta:float=1"},
    {"torch.baddbmm", "input batch1 batch2 alpha:float=1 beta:float=1"},
    {"torch.einsum", "*operands equation:str"},

    // Reductions
    {"torch.amax torch.amin torch.logsumexp torch.mean torch.sum",
     "input dim:ints? keepdim:bool? dtype:str?"},
    {"torch.argmax torch.argmin torch.prod", "input dim:int? keepdim:bool? dtype:str?"},
    {"torch.max torch.min", "input other? dim:int? keepdim:bool? -> values indices?"},
    {"torch.std torch.var", "input dim:ints? keepdim:bool? unbiased:bool? correction:float?"},
    {"torch.norm", "input p:float? dim:ints? keepdim:bool?"},
    {"torch.cumsum torch.cumprod", "input dim:int dtype:str?"},
    {"torch.topk", "input k? k:int? dim:int=-1 largest:bool=True sorted:bool=True -> values indices?"},

    // New tensors
    {"torch.empty torch.ones torch.zeros torch.randn", "size? size:ints? dtype:str?"},
    {"torch.empty_like torch.ones_like torch.zeros_like torch.randn_like", "input dtype:str?"},
    {"Tensor.new_empty Tensor.new_ones Tensor.new_zeros", "input size? size:ints? dtype:str?"},
    {"torch.full", "size? fill_value? size:ints? fill_value:float? dtype:str?"},
    {"torch.full_like", "input fill_value? fill_value:float? dtype:str?"},
    {"torch.arange", "start? end? step? start:float? end:float? step:float? dtype:str?"},
    {"torch.normal", "mean? std? input? generator? mean:float? std:float?"},

    // Spectra
    {"torch.fft.fft torch.fft.ifft torch.fft.rfft torch.fft.irfft torch.fft.hfft torch.fft.ihfft",
     "input n:int=None dim:int=-1 norm:str=None"},
    {"torch.fft.fft2 torch.fft.ifft2 torch.fft.rfft2 torch.fft.irfft2 torch.fft.hfft2 torch.fft.ihfft2 "
     "torch.fft.fftn torch.fft.ifftn torch.fft.rfftn torch.fft.irfftn torch.fft.hfftn torch.fft.ihfftn",
     "input s:ints=None dim:ints? norm:str=None"},
    {"torch.stft torch.istft",
     "input window=None n_fft:int hop_length:int=None win_length:int=None center:bool=True pad_mode:str? "
     "normalized:bool=False onesided:bool=None length:int? return_complex:bool?"},
    {"torchaudio.functional.spectrogram",
     "waveform window n_fft:int hop_length:int win_length:int pad:int power:float=None normalized:str "
     "center:bool=True pad_mode:str=reflect onesided:bool=True"},
    {"torchaudio.functional.inverse_spectrogram",
     "spectrogram window n_fft:int hop_length:int win_length:int pad:int length:int=None normalized:str "
     "center:bool=True onesided:bool=True"},
};

} // namespace

llvm::ArrayRef<Family> families() { return table; }

} // namespace rulec::pnnx
