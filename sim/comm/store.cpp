#include "sim/comm/store.h"

#include "base/asio.h"

#include <fmt/format.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <map>
#include <thread>
#include <vector>

#include "base/text.h"

namespace rankdrill {
namespace {

using asio::ip::tcp;
constexpr std::size_t kLongestLine = 4096;

std::string take_line(std::string& buffer, std::size_t size_with_newline) {
  std::string line = buffer.substr(0, size_with_newline - 1);
  buffer.erase(0, size_with_newline);
  return line;
}

}  // namespace

class StoreServer::Service {
 public:
  explicit Service(const tcp::endpoint& endpoint) : acceptor_(io_, endpoint) {
    accept();
    thread_ = std::thread([this] { io_.run(); });
  }

  ~Service() {
    io_.stop();
    thread_.join();
  }

  int port() const { return acceptor_.local_endpoint().port(); }

 private:
  // A client stays connected while a pending operation or `waiting_` holds it.
  struct Client {
    tcp::socket socket;
    std::string received, reply;
    Strings will;  // A key and its value, if it has left one.
  };
  using ClientPtr = std::shared_ptr<Client>;

  void accept() {
    acceptor_.async_accept([this](AsioError error, tcp::socket socket) {
      if (error) {  // Out of descriptors, most likely, and trying at once would spin.
        pause_.expires_after(std::chrono::milliseconds(50));
        return pause_.async_wait([this](AsioError /*error*/) { accept(); });
      }
      read(std::make_shared<Client>(Client{std::move(socket), {}, {}, {}}));
      accept();
    });
  }

  void read(const ClientPtr& client) {
    asio::async_read_until(client->socket, asio::dynamic_buffer(client->received, kLongestLine),
                           '\n', [this, client](AsioError error, std::size_t size) {
                             if (error) return forget(*client);
                             serve(client, take_line(client->received, size));
                           });
  }

  void serve(const ClientPtr& client, const std::string& line) {
    const Strings words = split_words(line);
    if (words.size() == 3 && words[0] == "SET") {
      set(words[1], words[2]);
      reply(client, "OK");
    } else if (words.size() == 3 && words[0] == "WILL") {
      client->will = {words[1], words[2]};
      reply(client, "OK");
    } else if (words.size() == 2 && words[0] == "GET") {
      if (values_.contains(words[1])) return reply(client, values_[words[1]]);
      waiting_[words[1]].push_back(client);
    }
  }

  void set(const std::string& key, const std::string& value) {
    values_[key] = value;
    for (const ClientPtr& waiter : std::exchange(waiting_[key], {})) reply(waiter, value);
  }

  void forget(const Client& client) {
    if (!client.will.empty()) set(client.will[0], client.will[1]);
  }

  void reply(const ClientPtr& client, const std::string& text) {
    client->reply = text + "\n";
    asio::async_write(client->socket, asio::buffer(client->reply),
                      [this, client](AsioError error, std::size_t /*size*/) {
                        if (error) return forget(*client);
                        read(client);
                      });
  }

  asio::io_context io_;
  tcp::acceptor acceptor_;
  asio::steady_timer pause_{io_};
  std::map<std::string, std::string> values_;
  std::map<std::string, std::vector<ClientPtr>> waiting_;
  std::thread thread_;
};

StoreServer::StoreServer(const std::string& address, int port) {
  try {
    service_ = std::make_unique<Service>(tcp::endpoint(asio::ip::make_address(address), port));
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(fmt::format("the store cannot listen on {}:{}: {} (errno {})", address,
                                         port, error.code().message(), error.code().value()));
  }
}

StoreServer::~StoreServer() = default;

int StoreServer::port() const { return service_->port(); }

struct StoreClient::Connection {
  asio::io_context io;
  tcp::socket socket{io};
  std::string received;
};

StoreClient::StoreClient(const std::string& host, int port, Milliseconds limit)
    : connection_(std::make_unique<Connection>()) {
  AsioError error;
  const auto endpoints =
      tcp::resolver(connection_->io)
          .resolve(tcp::v4(), host, std::to_string(port), tcp::resolver::numeric_service, error);
  if (error) throw std::runtime_error(error.message());

  asio::async_connect(connection_->socket, endpoints,
                      [&](AsioError result, const tcp::endpoint& /*peer*/) { error = result; });
  connection_->io.run_for(limit);
  if (!connection_->io.stopped()) {
    throw std::runtime_error(fmt::format("no answer within {} ms", limit.count()));
  }
  if (error) throw std::runtime_error(error.message());
}

StoreClient::~StoreClient() = default;

void StoreClient::set(std::string_view key, std::string_view value) {
  request(fmt::format("SET {} {}\n", key, value));
}

void StoreClient::set_when_gone(std::string_view key, std::string_view value) {
  request(fmt::format("WILL {} {}\n", key, value));
}

std::string StoreClient::get(std::string_view key) { return request(fmt::format("GET {}\n", key)); }

std::string StoreClient::request(const std::string& line) {
  try {
    asio::write(connection_->socket, asio::buffer(line));
    const std::size_t size = asio::read_until(
        connection_->socket, asio::dynamic_buffer(connection_->received, kLongestLine), '\n');
    return take_line(connection_->received, size);
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error("lost the connection to the store: " + error.code().message());
  }
}

}  // namespace rankdrill
