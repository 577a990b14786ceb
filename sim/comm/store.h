// A key-value store over TCP, through which ranks find each other as PyTorch's do.
//
// A request is one line, "SET key value" or "GET key", and so is its reply, "OK" or the value.
// GET waits until the key is set. "WILL key value" is a SET that happens when the client is gone.
// A client that sends anything else is disconnected.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/clock.h"

namespace rankdrill {

// Serves from a thread of its own.
class StoreServer {
 public:
  // Port 0 picks a free one. Throws std::runtime_error if it cannot listen.
  StoreServer(const std::string& address, int port);
  ~StoreServer();

  int port() const;

 private:
  class Service;
  std::unique_ptr<Service> service_;
};

// Failures throw std::runtime_error. Requests block, so make them under a Watchdog::Watch.
class StoreClient {
 public:
  // Makes one attempt. The error is the bare reason, such as "Connection refused".
  StoreClient(const std::string& host, int port, Milliseconds limit);
  ~StoreClient();

  void set(std::string_view key, std::string_view value);
  void set_when_gone(std::string_view key, std::string_view value);
  std::string get(std::string_view key);

 private:
  struct Connection;
  std::string request(const std::string& line);
  std::unique_ptr<Connection> connection_;
};

}  // namespace rankdrill
