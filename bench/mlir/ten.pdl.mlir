// The rules of bench/rules/ten.rules in PDL, which needs a pattern for each order of a commutative op.

pdl.pattern @merge_transposes : benefit(1) {
  %t = type
  %x = operand
  %p = attribute
  %q = attribute
  %inner = operation "net.Transpose"(%x : !pdl.value) {"perm" = %p} -> (%t : !pdl.type)
  %inner_value = result 0 of %inner
  %root = operation "net.Transpose"(%inner_value : !pdl.value) {"perm" = %q} -> (%t : !pdl.type)
  rewrite %root {
    %perm = apply_native_rewrite "compose"(%p, %q : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %new = operation "net.Transpose"(%x : !pdl.value) {"perm" = %perm} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @drop_identity_transpose : benefit(2) {
  %t = type
  %x = operand
  %p = attribute = array<i64: 0, 1, 2>
  %root = operation "net.Transpose"(%x : !pdl.value) {"perm" = %p} -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @sink_transpose : benefit(1) {
  %t = type
  %x = operand
  %p = attribute
  %inner = operation "net.Transpose"(%x : !pdl.value) {"perm" = %p} -> (%t : !pdl.type)
  %inner_value = result 0 of %inner
  apply_native_constraint "hasOneUse"(%inner_value : !pdl.value)
  %root = operation "net.Tanh"(%inner_value : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %tanh = operation "net.Tanh"(%x : !pdl.value) -> (%t : !pdl.type)
    %tanh_value = result 0 of %tanh
    %new = operation "net.Transpose"(%tanh_value : !pdl.value) {"perm" = %p} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @drop_identity : benefit(1) {
  %t = type
  %x = operand
  %root = operation "net.Identity"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @drop_double_negation : benefit(1) {
  %t = type
  %x = operand
  %inner = operation "net.Neg"(%x : !pdl.value) -> (%t : !pdl.type)
  %inner_value = result 0 of %inner
  %root = operation "net.Neg"(%inner_value : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @drop_second_relu : benefit(1) {
  %t = type
  %x = operand
  %inner = operation "net.Relu"(%x : !pdl.value) -> (%t : !pdl.type)
  %inner_value = result 0 of %inner
  %root = operation "net.Relu"(%inner_value : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%inner_value : !pdl.value)
  }
}

pdl.pattern @drop_negation_before_abs : benefit(1) {
  %t = type
  %x = operand
  %inner = operation "net.Neg"(%x : !pdl.value) -> (%t : !pdl.type)
  %inner_value = result 0 of %inner
  %root = operation "net.Abs"(%inner_value : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "net.Abs"(%x : !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @subtract : benefit(1) {
  %t = type
  %a = operand
  %b = operand
  %inner = operation "net.Neg"(%b : !pdl.value) -> (%t : !pdl.type)
  %inner_value = result 0 of %inner
  apply_native_constraint "hasOneUse"(%inner_value : !pdl.value)
  %root = operation "net.Add"(%a, %inner_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "net.Sub"(%a, %b : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @subtract_swapped : benefit(1) {
  %t = type
  %a = operand
  %b = operand
  %inner = operation "net.Neg"(%b : !pdl.value) -> (%t : !pdl.type)
  %inner_value = result 0 of %inner
  apply_native_constraint "hasOneUse"(%inner_value : !pdl.value)
  %root = operation "net.Add"(%inner_value, %a : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "net.Sub"(%a, %b : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @divide : benefit(1) {
  %t = type
  %a = operand
  %b = operand
  %inner = operation "net.Reciprocal"(%b : !pdl.value) -> (%t : !pdl.type)
  %inner_value = result 0 of %inner
  apply_native_constraint "hasOneUse"(%inner_value : !pdl.value)
  %root = operation "net.Mul"(%a, %inner_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "net.Div"(%a, %b : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @divide_swapped : benefit(1) {
  %t = type
  %a = operand
  %b = operand
  %inner = operation "net.Reciprocal"(%b : !pdl.value) -> (%t : !pdl.type)
  %inner_value = result 0 of %inner
  apply_native_constraint "hasOneUse"(%inner_value : !pdl.value)
  %root = operation "net.Mul"(%inner_value, %a : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "net.Div"(%a, %b : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fuse_swish : benefit(1) {
  %t = type
  %x = operand
  %inner = operation "net.Sigmoid"(%x : !pdl.value) -> (%t : !pdl.type)
  %inner_value = result 0 of %inner
  apply_native_constraint "hasOneUse"(%inner_value : !pdl.value)
  %root = operation "net.Mul"(%x, %inner_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "net.Swish"(%x : !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fuse_swish_swapped : benefit(1) {
  %t = type
  %x = operand
  %inner = operation "net.Sigmoid"(%x : !pdl.value) -> (%t : !pdl.type)
  %inner_value = result 0 of %inner
  apply_native_constraint "hasOneUse"(%inner_value : !pdl.value)
  %root = operation "net.Mul"(%inner_value, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "net.Swish"(%x : !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}
