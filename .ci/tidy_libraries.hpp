// These headers are precompiled for clang-tidy, since most folders include them.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <chrono>
#include <cmath>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <future>
#include <nlohmann/json.hpp>
#include <numbers>
#include <numeric>
#include <random>
#include <span>
#include <variant>
#include <xsimd/xsimd.hpp>
