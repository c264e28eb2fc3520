// Changes to an instance. None of them need leave it valid, since `settle` comes after.
#pragma once

#include "tools/verify/hints.h"

namespace rulec::verify {

class Editor {
public:
  Editor(Instance& instance, const Subject& subject, Random& random)
      : instance_(instance), subject_(subject), random_(random) {}

  /// Any change.
  void mutate();
  /// One that tends to make the instance smaller or plainer.
  void simplify();
  void follow(const Hint& hint);
  /// One that aims at the limits of floats. False if it makes none.
  bool harshen();
  /// Gives an input other sizes than it declares. False if it does not.
  bool resizeInput();

private:
  Step& anyStep() { return random_.pick(instance_.steps); }
  /// Null if there is none.
  Datum* anyLeaf();
  const OpSchema* schemaOf(const Step& step) const { return subject_.schemaOf(step.op, instance_.opsets); }

  // edit_values.cpp
  void redrawLeaf();
  void nudgeLeaf();
  void plantExtreme();
  void nudgeArgument();
  void dropArgument();
  void changeShape();
  void changeExtent();
  void equalizeExtents();
  void emptyAxis();
  void changeRanks();
  void changeDType();
  void changeOpset();
  void changeAxisDeclaration();
  void changeRole();
  void changeProperty();
  void roundLeaf();
  void makePlain();
  void nudge(Numbers& numbers, int64_t rank, bool isWhole);
  void reshape(Datum& leaf, llvm::ArrayRef<int64_t> shape);
  void replaceExtent(int64_t from, int64_t to);
  void replaceDType(DType from, DType to);
  void moveToOpsets(Opsets opsets);

  // edit_structure.cpp
  void resketchStep();
  void redescribeStep();
  void imitateStep();
  void changeOp();
  void moveIntoFunction();
  void addUnreadConstant();
  void changeExposure();
  void addReader();
  void addProducer();
  void duplicateStep();
  void removeStep();
  void rewireOperand();
  void swapOperands();
  void changeOperandCount();
  void changeResultCount();
  Name anyOp();
  void replaceReads(ValueId from, ValueId to);

  // edit_limits.cpp
  llvm::SmallVector<Datum*, 8> floatLeaves(bool areInputs);
  bool rescaleConstants();
  bool cancelConstants();
  bool revealZeroSign();

  // follow_hint.cpp
  void followArgument(const Hint& hint);
  void followShape(const Hint& hint);
  Numbers adjusted(Numbers current, const Hint& hint);

  Instance& instance_;
  const Subject& subject_;
  Random& random_;
};

} // namespace rulec::verify
