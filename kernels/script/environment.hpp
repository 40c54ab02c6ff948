// What a script on the GPU is given, and how it reports back.
#pragma once

#include "kernels/core/ray.hpp"

namespace psim::kernel {

enum ScriptFault : U32 {
  kNoFault,
  kBadRead,   // the detail is the pointer
  kBadWrite,  // likewise
  kUnendedString,
  kZeroDivisor,
  kTooManySteps,
  kTooDeep,
  kExited,     // the detail is the status
  kRefused,    // the detail is the number of the message
  kUnsetRead,  // through a pointer
};

// What a watched uservar holds until its ray sets it: a signalling NaN, which no arithmetic gives.
inline constexpr I64 kUnsetValue = 0x7FF4C3A596E1D287;

// What printf was given. A record holds a string that is local to the ray as kInlineText.
enum PrintedKind : int { kPrintedInteger, kPrintedUnsigned, kPrintedReal, kPrintedString, kInlineText };

inline constexpr int kMailboxCells = 1 << 16;
inline constexpr int kRecordHeader = 3;

// Plain data in device memory, zeroed by the engine. Its first 16 bytes stay zero while it holds nothing.
struct ScriptMailbox {
  U32 fault;    // the first ScriptFault
  U32 used;     // cells of `records` that were asked for, which may be more than there are
  U64 dropped;  // records that did not fit
  I64 site;     // of the fault
  I64 bindings;
  Cell detail;
  // For each printf: the record's length, site and bindings, then each argument's PrintedKind and value.
  // The value of kInlineText is its length, and its characters follow. A length of zero ends the records.
  Cell records[kMailboxCells];
};

struct ScriptEnvironment {
  const Cell* shared;  // the statics, of which the first holds their number, and then the heap
  int shared_size;
  double ncount;
  ScriptMailbox* mailbox;
};

}  // namespace psim::kernel
