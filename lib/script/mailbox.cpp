// This is the host's end of the mailbox through which scripts on a GPU print and fail.
#include <fmt/core.h>

#include <algorithm>

#include "lib/base/message_scope.hpp"
#include "lib/script/cuda.hpp"
#include "lib/script/interpreter.hpp"

namespace psim::script {
namespace {

Location locate_posted(const Contents& contents, Site site, std::int64_t bindings) {
  return contents.locate(site, contents.script_by_bindings.at(static_cast<int>(bindings)));
}

void print_record(const Contents& contents, std::span<const Cell> record) {
  std::vector<Printed> arguments;
  for (std::size_t i = kernel::kRecordHeader; i < record.size();) {
    Printed argument{static_cast<kernel::PrintedKind>(record[i].integer), record[i + 1]};
    i += 2;
    if (argument.kind == kernel::kPrintedString)
      argument.text = read_string(shared_view(contents), argument.value);
    if (argument.kind == kernel::kInlineText) {
      argument.kind = kernel::kPrintedString;
      while (std::ssize(argument.text) < argument.value.integer)
        argument.text += static_cast<char>(record[i++].integer);
    }
    arguments.push_back(std::move(argument));
  }
  try {
    MessageScope::send({Message::Kind::kScriptOutput, format_like_printf(arguments)});
  } catch (const std::invalid_argument& error) {
    throw RunError(locate_posted(contents, record[1].integer, record[2].integer), error.what());
  }
}

}  // namespace

void deliver(const Program& program, const kernel::ScriptMailbox& mailbox) {
  const Contents& contents = program.contents();
  std::span<const Cell> records(mailbox.records, std::min<std::size_t>(mailbox.used, kernel::kMailboxCells));
  while (!records.empty() && records[0].integer > 0) {
    print_record(contents, records.first(records[0].integer));
    records = records.subspan(records[0].integer);
  }
  if (mailbox.dropped > 0) {
    warn({}, fmt::format(
                 "the text of {} printf calls was lost, because the GPU's buffer was full. To see it all, "
                 "lower --innerloop or use --backend cpu",
                 mailbox.dropped));
  }
  if (mailbox.fault != kernel::kNoFault) {
    throw_fault(contents, locate_posted(contents, mailbox.site, mailbox.bindings),
                static_cast<kernel::ScriptFault>(mailbox.fault), mailbox.detail);
  }
}

}  // namespace psim::script
