// The edits that each rewrite makes, inline since a call costs as much as they do. Part of graph.h.

inline void Use::link() {
  Value* value = value_;
  if (!value)
    return;
  next_ = nullptr;
  if (Use* first = value->firstUse_) {
    previous_ = first->previous_;
    previous_->next_ = this;
    first->previous_ = this;
  } else {
    previous_ = this;
    value->firstUse_ = this;
  }
  ++value->useCount_;
  if (user_->kind() == NodeKind::Outputs)
    ++value->outputCount_;
}

inline void Use::unlink() {
  Value* value = value_;
  if (!value)
    return;
  Use*& first = value->firstUse_;
  (next_ ? next_ : first)->previous_ = previous_;
  (this == first ? first : previous_->next_) = next_;
  next_ = previous_ = nullptr;
  --value->useCount_;
  if (user_->kind() == NodeKind::Outputs)
    --value->outputCount_;
}

inline void Use::set(Value* value) {
  const bool isLinked = user_->isLive();
  if (isLinked)
    unlink();
  value_ = value;
  if (isLinked)
    link();
}

inline void Value::moveUsesTo(Value& other) {
  assert(&other != this);
  Use* first = std::exchange(firstUse_, nullptr);
  if (!first)
    return;
  for (Use* use = first; use; use = use->next_)
    use->value_ = &other;
  if (Use* head = other.firstUse_) {
    head->previous_->next_ = first;
    std::swap(head->previous_, first->previous_);
  } else {
    other.firstUse_ = first;
  }
  other.useCount_ += std::exchange(useCount_, 0);
  other.outputCount_ += outputCount_;
  outputCount_ = 0;
}

inline void Graph::link(Node& position, Node& node) {
  Node* previous = std::exchange(position.previous_, &node);
  node.next_ = &position;
  node.previous_ = previous;
  (previous ? previous->next_ : first_) = &node;

  const uint64_t low = previous ? previous->order_ : 0;
  const uint64_t step = std::min((position.order_ - low) / 2, maxLabelStep);
  node.order_ = low + step;
  if (step == 0)
    spreadOrders(node);
}

inline void Graph::unlink(Node& node) {
  (node.previous_ ? node.previous_->next_ : first_) = node.next_;
  node.next_->previous_ = node.previous_;
}

inline void Graph::insertBefore(Node& position, Node& node) {
  assert(!node.isLive_ && node.graph_ == this && position.isLive_ && position.graph_ == this);
  link(position, node);
  node.isLive_ = true;
  if (node.origin)
    node.origin->pin();
  ++size_.nodes;
  size_.slots += node.operandCount_ + node.resultCount_;
  for (Use& use : node.operands())
    use.link();
  if (!node.isOp() || node.hasSubgraphs_)
    takeOver(node);
}

inline void Graph::erase(Node& node) {
  assert(node.isLive_ && node.graph_ == this && &node != outputs_);
  unlink(node);
  retire(node);
  --size_.nodes;
  size_.slots -= node.operandCount_ + node.resultCount_;
  if (!node.isOp() || node.hasSubgraphs_)
    letGo(node);
}

inline void Graph::retire(Node& node) {
  for (Use& use : node.operands())
    use.unlink();
  node.isLive_ = false;
}
