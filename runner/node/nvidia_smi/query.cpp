#include "runner/node/nvidia_smi/query.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/spelling.h"
#include "runner/node/nvidia_smi/failure.h"
#include "runner/node/nvidia_smi/fields.h"

namespace rankdrill::smi {
namespace {

// The two narrower queries call a GPU by these names.
std::vector<Field> naming_fields() {
  std::vector<Field> fields;
  for (const char* name : {"timestamp", "gpu_name", "gpu_bus_id", "gpu_serial", "gpu_uuid"})
    fields.push_back({{name}, "", [name](const Gpu& gpu) { return field_text(gpu, name); }});
  return fields;
}

std::vector<Field> process_fields(const Process& process) {
  const auto text = [](const std::string& value) { return [value](const Gpu&) { return value; }; };
  std::vector<Field> fields = naming_fields();
  fields.push_back({{"pid"}, "", text(std::to_string(process.pid))});
  fields.push_back({{"process_name", "name"}, "", text(process.name)});
  fields.push_back({{"used_gpu_memory", "used_memory"}, "MiB", text(std::to_string(process.mib))});
  return fields;
}

std::vector<Field> fields_of_query(Action query) {
  if (query == Action::kQueryGpus) return gpu_fields();
  if (query == Action::kQueryProcesses) return process_fields({});
  std::vector<Field> fields = naming_fields();
  for (const Field& field : gpu_fields()) {
    if (field.names.front().starts_with("remapped_rows.")) fields.push_back(field);
  }
  return fields;
}

const Field& queried_field(const std::vector<Field>& fields, std::string_view name) {
  Strings valid;
  for (const Field& field : fields) {
    if (std::ranges::count(field.names, name) > 0) return field;
    valid.insert(valid.end(), field.names.begin(), field.names.end());
  }
  const auto nearest = nearest_spelling(name, valid);
  throw Failure(Exit::kInvalidArgument,
                fmt::format("Field \"{}\" is not a valid field to query.\n({})", name,
                            nearest ? fmt::format("did you mean '{}'?", *nearest)
                                    : "--help-query-gpu lists those that rankdrill models"));
}

template <class Cell>
void print_csv_row(const std::vector<Field>& fields, const Request& request, Cell cell) {
  Strings cells;
  for (const std::string& name : split_at(request.value, ','))
    cells.push_back(cell(queried_field(fields, trim(name))));
  fmt::print("{}\n", fmt::join(cells, ", "));
}

void print_values(const std::vector<Field>& fields, const Request& request, const Gpu& gpu) {
  print_csv_row(fields, request, [&](const Field& field) {
    const std::string text = field.text(gpu, request.has_units);
    return text == kNotApplicable || text == kRequiresReset ? "[" + text + "]" : text;
  });
}

}  // namespace

void print_query(const Gpus& gpus, const Request& request) {
  const std::vector<Field> fields = fields_of_query(request.action);
  // A mistake is refused even if there is no row to print.
  for (const std::string& name : split_at(request.value, ',')) queried_field(fields, trim(name));
  if (request.has_header) {
    print_csv_row(fields, request, [](const Field& field) {
      return field.names.front() + (field.unit.empty() ? "" : " [" + field.unit + "]");
    });
  }
  for (const Gpu& gpu : gpus) {
    if (request.action != Action::kQueryProcesses) {
      print_values(fields, request, gpu);
      continue;
    }
    for (const Process& each : gpu.processes()) print_values(process_fields(each), request, gpu);
  }
}

void print_field_names() {
  const auto list = [](const char* flag, Action query) {
    fmt::print("Fields of {} that rankdrill models:\n", flag);
    for (const Field& field : fields_of_query(query))
      fmt::print("  \"{}\"\n", fmt::join(field.names, "\" or \""));
  };
  list("--query-gpu", Action::kQueryGpus);
  list("--query-remapped-rows", Action::kQueryRemappedRows);
  list("--query-compute-apps", Action::kQueryProcesses);
}

}  // namespace rankdrill::smi
