// Messages on a Unix socket, between processes of one user.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "src/io/descriptor.hpp"

namespace cli::protocol {

using message = std::vector<std::string>;

template <class Plain>
std::string bytes_of(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class Plain>
Plain from_bytes(const std::string& bytes) {
  static_assert(std::is_trivially_copyable<Plain>::value);
  if (bytes.size() != sizeof(Plain)) throw std::runtime_error("a message has the wrong form");
  Plain value;
  std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
  return value;
}

/// An abstract socket's.
class address {
 public:
  explicit address(std::string_view name) noexcept
      : length_(offsetof(sockaddr_un, sun_path) + 1 +
                name.copy(place_.sun_path + 1, sizeof place_.sun_path - 1)) {}

  const sockaddr* get() const noexcept { return reinterpret_cast<const sockaddr*>(&place_); }
  socklen_t length() const noexcept { return static_cast<socklen_t>(length_); }

 private:
  sockaddr_un place_{AF_UNIX, {}};
  std::size_t length_;
};

/// Anyone may make an abstract socket, or connect to one.
inline bool is_own_user(int socket) noexcept {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

/// A socket, or -1. Safe in a signal handler.
inline int connect_to(std::string_view name) noexcept {
  const address helper(name);
  const int made = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (made < 0) return -1;
  int result = 0;
  while ((result = connect(made, helper.get(), helper.length())) != 0 && errno == EINTR) {
  }
  if (result == 0 && is_own_user(made)) return made;
  close(made);
  return -1;
}

/// Sends a message with no field, and waits a while for the reply. Safe in a signal handler.
inline void knock(std::string_view name) noexcept {
  const int helper = connect_to(name);
  if (helper < 0) return;
  const timeval patience{10, 0};
  setsockopt(helper, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  std::uint64_t fields = 0;
  if (send(helper, &fields, sizeof fields, MSG_NOSIGNAL) > 0) {
    while (recv(helper, &fields, sizeof fields, 0) < 0 && errno == EINTR) {
    }
  }
  close(helper);
}

/// Each method throws std::runtime_error if the other side has gone.
class connection {
 public:
  explicit connection(int socket) : socket_(socket) {}

  int socket() const { return socket_.number(); }

  void send(const std::vector<std::string_view>& fields) const {
    write(bytes_of<std::uint64_t>(fields.size()));
    for (const std::string_view field : fields) {
      write(bytes_of<std::uint64_t>(field.size()));
      write(field);
    }
  }

  message receive() const {
    message fields(read_size(1U << 16U));
    for (std::string& field : fields) field = read(read_size(std::uint64_t{1} << 32U));
    return fields;
  }

  void send_descriptor(int number) const {
    parcel sent;
    cmsghdr* const header = CMSG_FIRSTHDR(&sent.whole);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(sizeof number);
    std::memcpy(CMSG_DATA(header), &number, sizeof number);
    repeat(1, [&](std::size_t) { return sendmsg(socket(), &sent.whole, MSG_NOSIGNAL); });
  }

  descriptor receive_descriptor() const {
    parcel received;
    repeat(1, [&](std::size_t) { return recvmsg(socket(), &received.whole, MSG_CMSG_CLOEXEC); });
    const cmsghdr* const header = CMSG_FIRSTHDR(&received.whole);
    int number = -1;
    if (header != nullptr) std::memcpy(&number, CMSG_DATA(header), sizeof number);
    return descriptor(number);
  }

 private:
  /// A descriptor travels with one byte.
  struct parcel {
    char byte = 0;
    iovec part{&byte, 1};
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
    msghdr whole{nullptr, 0, &part, 1, control, sizeof control, 0};
  };

  template <class Transfer>
  static void repeat(std::size_t size, Transfer transfer) {
    for (std::size_t done = 0; done < size;) {
      const ssize_t moved = transfer(done);
      if (moved == 0 || (moved < 0 && errno != EINTR))
        throw std::runtime_error("the connection broke");
      if (moved > 0) done += static_cast<std::size_t>(moved);
    }
  }

  void write(std::string_view bytes) const {
    repeat(bytes.size(), [&](std::size_t done) {
      return ::send(socket(), bytes.data() + done, bytes.size() - done, MSG_NOSIGNAL);
    });
  }

  std::string read(std::size_t size) const {
    std::string bytes(size, '\0');
    repeat(size, [&](std::size_t done) { return recv(socket(), &bytes[done], size - done, 0); });
    return bytes;
  }

  std::size_t read_size(std::uint64_t most) const {
    const auto size = from_bytes<std::uint64_t>(read(sizeof most));
    if (size > most) throw std::runtime_error("a message is too large");
    return size;
  }

  descriptor socket_;
};

}  // namespace cli::protocol
