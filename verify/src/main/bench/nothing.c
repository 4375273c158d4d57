/* Answers every request with +OK, and so shows what the kernel alone costs. Takes a port. */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { INPUT_BYTES = 1 << 16, EVENTS = 64 };
static const char OK[] = "+OK\r\n";

/* The benchmark's keys and values hold no asterisk, so each one begins a request. */
static void answer(int client) {
  static char input[INPUT_BYTES], output[INPUT_BYTES * sizeof OK];
  ssize_t length = read(client, input, sizeof input);
  size_t size = 0;
  for (char *at = input; length > 0 && (at = memchr(at, '*', input + length - at)); at++) {
    memcpy(output + size, OK, sizeof OK - 1);
    size += sizeof OK - 1;
  }
  if (length <= 0 || write(client, output, size) != (ssize_t)size) {
    close(client);
  }
}

static void watch(int epoll, int socket) {
  struct epoll_event event = {.events = EPOLLIN, .data.fd = socket};
  epoll_ctl(epoll, EPOLL_CTL_ADD, socket, &event);
}

int main(int count, char **arguments) {
  int listening = socket(AF_INET, SOCK_STREAM, 0), epoll = epoll_create1(0), on = 1;
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  address.sin_port = htons(atoi(arguments[count - 1]));
  setsockopt(listening, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (bind(listening, (struct sockaddr *)&address, sizeof address) || listen(listening, 511)) {
    perror("cannot listen");
    return 1;
  }
  watch(epoll, listening);
  for (struct epoll_event events[EVENTS];;) {
    for (int i = epoll_wait(epoll, events, EVENTS, -1) - 1; i >= 0; i--) {
      if (events[i].data.fd == listening) {
        watch(epoll, accept(listening, NULL, NULL));
      } else {
        answer(events[i].data.fd);
      }
    }
  }
}
