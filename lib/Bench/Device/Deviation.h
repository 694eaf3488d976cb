//===- How far the output of one run is from that of another --------------===//
#pragma once

#include "Core/Kernel.h"

namespace warplint::bench {

/// One piece of a buffer: before the launch, and after each of two runs.
struct OutputWindow {
  llvm::StringRef Initial;
  llvm::StringRef Expected;
  llvm::StringRef Actual;
  ScalarType Type = ScalarType::Opaque;
  llvm::StringRef BufferName;
  uint64_t ByteOffset = 0;
};

/// The differences within one buffer.
///
/// A value's error is its difference over its expected magnitude, or over the
/// median magnitude of the values written around it if that is larger. So a
/// result that cancels to nearly zero is not held to a standard it cannot meet.
struct Deviation {
  double LargestError = 0;
  /// "out[12] is 1.5 but was 1.25".
  std::string Worst;
  bool TypeWasGuessed = false;

  /// The rest tells a wrong result from one that varies by itself.
  uint64_t ValuesWritten = 0;
  /// Each value adds at most 1.
  double ErrorSum = 0;
  /// How the sum of the values and that of their squares have moved. A change
  /// of order moves neither.
  double SumShift = 0;
  double SquareShift = 0;
  /// How many more values are NaN, and infinite. The sums leave those out.
  double NanShift = 0;
  double InfinityShift = 0;
  double MagnitudeSum = 0;
  double SquareSum = 0;

  void add(const OutputWindow &Window);

  /// Adds the differences of a later part of the buffer.
  void merge(const Deviation &Other);

  /// Takes the larger of each measure.
  void widen(const Deviation &Other);

  /// \p Noise is how far runs of the original are from each other.
  bool isAcceptable(double Tolerance, const Deviation &Noise) const;
};

} // namespace warplint::bench
