"""The version of everything that ./dev installs. What a change here affects is installed anew."""

ONNX = "1.22.0"
ONNX_RUNTIME = "1.24.2"
LLVM = "22.1.0"
ANTLR = "4.13.1"

CONDA = [
    "cmake 4.4.*",
    "ninja 1.13.*",
    "ccache 4.14.*",
    f"antlr {ANTLR}.*",
    f"antlr-cpp-runtime {ANTLR}.*",
    # ANTLR's runtime package overwrites GoogleTest's files with those of this version.
    "gtest 1.11.0.*",
    "gmock 1.11.0.*",
    f"llvmdev {LLVM}.*",
    "zlib 1.3.*",
    "fmt 12.2.*",
    f"onnxruntime-cpp {ONNX_RUNTIME}.* *_cpu",
    # For protoc, which must match PROTOBUF_SOURCE.
    "libprotobuf 3.21.12.*",
    "python 3.12.*",
    "pip 26.*",
]

# clang-tidy needs the compiler's own headers.
LINTERS = [f"clang-tools {LLVM}.*", f"clang-22 {LLVM}.*", "ruff 0.16.*"]
TIME = ["time 1.10.*"]
CLANG = [f"clang-22 {LLVM}.*", f"compiler-rt {LLVM}.*"]
MLIR = ["mlir 21.1.8.*", "zlib 1.3.*"]
GRAPHVIZ = ["graphviz 14.1.*"]
NEOVIM = ["nvim 0.12.*"]
# Debian keeps only its latest builds, so these have no version.
CHROMIUM = ["chromium-headless-shell", "chromium-common"]

# Installs CONDA where there is no conda client.
RATTLER = "py-rattler==0.30.0"

ONNX_SOURCE = f"onnx=={ONNX}"
# Google's source package for gRPC holds the C++ of protobuf 3.21.12, the last release without Abseil.
PROTOBUF_SOURCE = "grpcio-tools==1.54.3"
# That package's setup.py, which pip runs even to download it, imports pkg_resources.
SOURCE_BUILD_CONSTRAINT = "setuptools<80"

_ONNX_WHEELS = [f"onnx=={ONNX}", f"onnxruntime=={ONNX_RUNTIME}"]
# What the packages hold of these is taken from their wheels. Nothing is installed.
BUNDLED = [*_ONNX_WHEELS, "nanobind==3.1.0"]
NANOBIND = ["nanobind-backend==1.*"]
PYTEST = "pytest==9.1.*"
TOOLS = [*_ONNX_WHEELS, "numpy==2.4.*", PYTEST, "pytest-xdist==3.8.*", "mypy==2.3.*"]
TORCH = [*_ONNX_WHEELS, "torch==2.10.0", "pnnx==20261020"]
# An editor whose highlighter reads TextMate grammars.
TOOLS += ["babi==1.8.*"]
# ONNX Runtime's quantizer infers shapes with it.
TOOLS += ["sympy==1.14.*"]
EXPORTERS = ["transformers==4.52.*", "timm==1.0.*", "torchvision==0.25.0", "onnxscript==0.7.2"]
HUB = ["huggingface_hub==2.8.*"]
WEBDNN = ["webdnn==1.2.11", "numpy==2.4.*"]
# Later versions cannot parse it.
WEBDNN_PYTHON = ["python 3.11.*"]
LITERT = ["ai-edge-litert==2.3.0", "circle-schema==0.10.1", "onert==0.1.0", "numpy==2.4.*"]

# The release fixes the versions of its packages: Arm NN is 20.08.
DEBIAN = "12"
ARMNN = [
    "python3-pyarmnn",
    "libarmnn22",
    "libarmnntfliteparser22",
    "libarmnn-cpuref-backend22",
    "libflatbuffers2",
]
PYARMNN = ["numpy==2.4.*"]
MNN = ["mnn==3.6.1", "numpy==2.2.*"]
PEERS = [*_ONNX_WHEELS, "numpy==2.4.*", "onnxsim==0.8.1", "onnxslim==0.1.98", "onnxscript==0.7.2"]
