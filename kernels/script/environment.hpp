// A script on the GPU is given an environment, and reports back through a mailbox.
#pragma once

#include "kernels/core/ray.hpp"

namespace psim::kernel {

enum ScriptFault : U32 {
  kNoFault,
  kBadRead,   // The detail is the pointer.
  kBadWrite,  // The detail is the pointer.
  kUnendedString,
  kZeroDivisor,
  kTooManySteps,
  kTooDeep,
  kExited,     // The detail is the exit status.
  kRefused,    // The detail is the number of the message.
  kUnsetRead,  // The script read kUnsetValue through a pointer.
};

// A watched uservar holds this until its ray sets it. It is a signalling NaN, which no arithmetic gives.
inline constexpr I64 kUnsetValue = 0x7FF4C3A596E1D287;

// These are the kinds of printf's arguments. A record holds a string that is local to the ray as kInlineText.
enum PrintedKind : int { kPrintedInteger, kPrintedUnsigned, kPrintedReal, kPrintedString, kInlineText };

inline constexpr int kMailboxCells = 1 << 16;
inline constexpr int kRecordHeader = 3;

// The engine zeroes the mailbox in device memory. Its first 16 bytes stay zero while it holds nothing.
struct ScriptMailbox {
  U32 fault;    // Only the first ScriptFault is kept.
  U32 used;     // This counts the cells of `records` that were asked for, and may exceed their number.
  U64 dropped;  // This counts the records that did not fit.
  I64 site;     // The site, bindings and detail belong to the fault.
  I64 bindings;
  Cell detail;
  // Each printf leaves its record's length, site and bindings, then each argument's PrintedKind and value.
  // The value of kInlineText is its length, and its characters follow. A length of zero ends the records.
  Cell records[kMailboxCells];
};

struct ScriptEnvironment {
  const Cell* shared;  // The statics come first, then the heap. Cell 0 holds the number of statics.
  int shared_size;
  double ncount;
  ScriptMailbox* mailbox;
};

}  // namespace psim::kernel
