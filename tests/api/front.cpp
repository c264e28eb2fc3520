// `api_front MODEL RULES [MEMBER=VALUE]...` applies rules with those members of `Options`, and prints the
// report, for tests/outside/test_fronts.py. An entry of a map is `MEMBER=KEY=VALUE`.

#include <rulec/rulec.h>

#include <iostream>
#include <sstream>

namespace api = rulec::api;

namespace {

std::pair<std::string, std::string> splitAtEquals(const std::string& word) {
  const size_t equals = word.find('=');
  return {word.substr(0, equals), word.substr(equals + 1)};
}

std::vector<std::optional<int64_t>> parseShape(const std::string& text) {
  std::vector<std::optional<int64_t>> shape;
  std::istringstream sizes(text);
  for (std::string size; std::getline(sizes, size, ',');)
    shape.push_back(size == "_" ? std::nullopt : std::optional(std::stoll(size)));
  return shape;
}

/// Numbers are passed as such, as Python's are.
api::Setting parseSetting(const std::string& text) {
  if (text.find_first_not_of("0123456789,") != std::string::npos)
    return text;
  std::vector<int64_t> numbers;
  for (const std::optional<int64_t> number : parseShape(text))
    numbers.push_back(*number);
  return numbers.size() == 1 ? api::Setting(numbers.front()) : api::Setting(numbers);
}

void set(api::Options& options, const std::string& word) {
  const auto [member, value] = splitAtEquals(word);
  const auto [key, entry] = splitAtEquals(value);
  if (member == "enable")
    options.enable.push_back(value);
  else if (member == "disable")
    options.disable.push_back(value);
  else if (member == "settings")
    options.settings[key] = parseSetting(entry);
  else if (member == "output")
    options.output = value;
  else if (member == "signature")
    options.signature = value;
  else if (member == "dims")
    options.dims[key] = std::stoll(entry);
  else if (member == "shapes")
    options.shapes[key] = parseShape(entry);
  else if (member == "trustShapes")
    options.trustShapes = true;
  else if (member == "freeze")
    options.freeze = true;
  else if (member == "opset")
    options.opset = std::stoll(value);
  else if (member == "validate")
    options.validate = true;
  else if (member == "inputs")
    options.inputs = value;
  else if (member == "tolerance")
    options.tolerance = std::stod(value);
  else if (member == "limits")
    options.limits[key] = std::stoull(entry);
  else if (member == "allowOutsideData")
    options.allowOutsideData = true;
  else
    throw std::invalid_argument(word);
}

void print(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings)
    std::cerr << warning << '\n';
}

int fail(const api::Error& error) {
  print(error.warnings);
  std::cerr << error.message << '\n';
  return 1;
}

} // namespace

int main(int argc, char** argv) {
  api::Options options;
  for (int index = 3; index < argc; ++index)
    set(options, argv[index]);

  api::Result<api::Model> model =
      api::Model::load(argv[1], api::anyFormat(), {options.limits, options.allowOutsideData});
  if (!model)
    return fail(model.error());
  const api::Result<api::Rules> rules = argv[2] == std::string_view("builtin")
                                            ? api::builtinRules()
                                            : api::loadRules({argv[2]}, /*dialect=*/"", options.limits);
  if (!rules)
    return fail(rules.error());
  if (!rules->warnings().empty())
    std::cerr << rules->warnings() << '\n';
  const api::Result<api::Report> report = api::apply(*model, {*rules}, options);
  if (!report)
    return fail(report.error());

  print(report->warnings);
  std::cout << report->opsBefore << ' ' << report->opsAfter << '\n';
  for (const auto& [rule, count] : report->rewrites)
    std::cout << rule << ' ' << count << '\n';
}
