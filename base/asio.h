// The core of Boost.Asio. Include this before any other Asio header.
#pragma once

// Boost 1.74 uses std::exchange without including <utility>.
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

namespace rankdrill {
namespace asio = boost::asio;
using AsioError = boost::system::error_code;
}  // namespace rankdrill
