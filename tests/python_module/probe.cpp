// The smallest Python module that carries rulec's runtime, its rules and the ONNX format. It shows that they
// are linked in a way that survives other packages' copies of ONNX, protobuf and LLVM.

#include <Python.h>

#include "builtin.h"
#include "runtime/driver/driver.h"
#include "runtime/formats/onnx/onnx.h"
#include "runtime/ir/inference.h"

namespace {

llvm::Expected<std::string> optimized(llvm::StringRef bytes) {
  llvm::Expected<std::unique_ptr<rulec::Model>> model = rulec::onnx_format::readBytes(bytes);
  if (!model)
    return model.takeError();
  rulec::inferTypes(**model);
  if (llvm::Error error = rulec::applyRules(**model, rulec::rules::builtin("onnx")))
    return error;
  return rulec::onnx_format::writeBytes(**model);
}

PyObject* optimize(PyObject* /*module*/, PyObject* argument) {
  char* data = nullptr;
  Py_ssize_t size = 0;
  if (PyBytes_AsStringAndSize(argument, &data, &size) < 0)
    return nullptr;
  llvm::Expected<std::string> result = optimized(llvm::StringRef(data, size));
  if (!result)
    return PyErr_Format(PyExc_ValueError, "%s", llvm::toString(result.takeError()).c_str());
  return PyBytes_FromStringAndSize(result->data(), static_cast<Py_ssize_t>(result->size()));
}

PyMethodDef methods[] = {{"optimize", optimize, METH_O, "Applies the built-in rules to a serialized model."},
                         {}};

PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "rulec_probe", nullptr, 0, methods, nullptr, nullptr, nullptr, nullptr};

} // namespace

PyMODINIT_FUNC PyInit_rulec_probe() { return PyModule_Create(&definition); }
