// The smallest Python module that runs ONNX, protobuf and LLVM code. It shows that they are linked in a way
// that survives other packages' copies of the same libraries.

#include <Python.h>

#include <llvm/Support/MemoryBuffer.h>
#include <onnx/checker.h>

namespace {

PyObject* countNodes(PyObject* /*module*/, PyObject* arguments) {
  const char* path = nullptr;
  if (!PyArg_ParseTuple(arguments, "s", &path))
    return nullptr;
  auto file = llvm::MemoryBuffer::getFile(path);
  onnx::ModelProto model;
  if (!file || !model.ParseFromString((*file)->getBuffer().str()))
    return PyErr_Format(PyExc_ValueError, "cannot read %s", path);
  onnx::checker::check_model(model, /*full_check=*/true);
  return PyLong_FromLong(model.graph().node_size());
}

PyMethodDef methods[] = {{"count_nodes", countNodes, METH_VARARGS, "The number of nodes in a model file."},
                         {}};

PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "rulec_probe", nullptr, 0, methods, nullptr, nullptr, nullptr, nullptr};

} // namespace

PyMODINIT_FUNC PyInit_rulec_probe() { return PyModule_Create(&definition); }
