#include "runner/node/model_hub.h"

#include "base/asio.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "base/clock.h"
#include "base/files.h"
#include "runner/node/daemon.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

namespace http = boost::beast::http;
using Tcp = asio::ip::tcp;

class ModelHub {
 public:
  ModelHub(int port, int hourly_limit)
      : acceptor_(io_, Tcp::endpoint(Tcp::v4(), port)),
        model_(read_file(node_path::here(node_path::kBaseModel))),
        hourly_limit_(hourly_limit) {}

  // Each caller has a thread, so that one that sends nothing holds up no other.
  void accept() { std::thread(&ModelHub::serve, this, acceptor_.accept()).detach(); }

 private:
  using Request = http::request<http::empty_body>;
  using Response = http::response<http::string_body>;

  void serve(Tcp::socket caller) {
    boost::beast::flat_buffer buffer;
    Request request;
    AsioError error;
    http::read(caller, buffer, request, error);
    if (error) return;
    Response response = answer(request);
    response.keep_alive(false);
    response.prepare_payload();
    if (request.method() == http::verb::head) response.body().clear();
    http::write(caller, response, error);
  }

  Response answer(const Request& request) {
    if (request.target() != "/base-lm/resolve/main/base.bin")
      return {http::status::not_found, request.version(), "There is no such file.\n"};
    const std::lock_guard lock(mutex_);
    const Clock::time_point now = Clock::now();
    // A rerun on the same nodes clears that folder, and stands for a job an hour later.
    const fs::path mark = fs::path(node_path::here(node_path::kRecords)) / ".hub";
    if (now >= hour_ends_ || !fs::exists(mark)) {
      create_file(mark);
      hour_ends_ = now + std::chrono::hours(1);
      downloads_ = 0;
    }
    if (downloads_ < hourly_limit_) {
      ++downloads_;
      return {http::status::ok, request.version(), model_};
    }
    Response refusal(http::status::too_many_requests, request.version(),
                     "The hourly limit on downloads is " + std::to_string(hourly_limit_) + ".\n");
    refusal.set(http::field::retry_after,
                std::to_string(std::chrono::ceil<std::chrono::seconds>(hour_ends_ - now).count()));
    return refusal;
  }

  asio::io_context io_;
  Tcp::acceptor acceptor_;
  std::string model_;
  int hourly_limit_;
  std::mutex mutex_;
  Clock::time_point hour_ends_;
  int downloads_ = 0;
};

}  // namespace

void run_model_hub(int port, int hourly_limit) {
  std::optional<ModelHub> hub;
  in_a_daemon([&] { hub.emplace(port, hourly_limit); }, [&] { hub->accept(); });
}

}  // namespace rankdrill
