#pragma once

// Every message goes through host memory, so a replay needs none, and MPI need not know of the device.
namespace host::mpi {
inline void must(int status) {
  if (status != MPI_SUCCESS) fail("a call of MPI failed, with status " + std::to_string(status));
}

// What a buffer held, or is to hold.
struct Message {
  MPI_Datatype type;
  int size, count;
  std::vector<char> data;
  std::vector<Span> parts;

  Message(int length, MPI_Datatype of) : type(of), count(length) {
    if (record->insists_on_observer()) fail("a loop that is marked as finding a root cannot call MPI. Remove the mark.");
    int integers, addresses, types, combiner;
    must(MPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner));
    MPI_Aint lowest, extent;
    must(MPI_Type_get_extent(type, &lowest, &extent));
    if (combiner != MPI_COMBINER_NAMED) fail("MPI's derived datatypes are not supported. Pack the data with a kernel.");
    size = int(extent);
    data.resize(size_t(count) * size);
  }

  Place place() {
    Place result = data.data();
    result.has_numbers = type == MPI_FLOAT || type == MPI_DOUBLE, result.size = result.has_numbers ? size : 0;
    return result;
  }

  void take(Place from) {
    record->cells.place({data.data(), size_t(count), size, Cell()});
    copy(place(), from, data.size());
    parts = active_parts(place(), data.size());
    record->cells.forget(data.data(), data.size());
  }

  void give(Place to, const Cell& cells) {
    record->cells.place({data.data(), size_t(count), size, cells});
    copy(to, place(), size_t(count) * size);
    record->cells.forget(data.data(), data.size());
  }

  std::vector<double> tangents() const {
    std::vector<double> result(count);
    for_each_cell(parts, data.data(), [&](size_t i, double cell) { result[i] = cell; });
    return result;
  }

  // It holds no copy of the data.
  std::function<void(const std::vector<double>&)> adder() const {
    return [parts = parts, start = data.data()](const std::vector<double>& adjoints) {
      for_each_cell(parts, start, [&](size_t i, double& cell) { cell += adjoints[i]; });
    };
  }
};

// It goes before the values, which their tangents may follow. The adjoints come back under the tag `reply`.
struct Header {
  int count, is_varied, reply, unused;
};

struct Posted {
  std::vector<char> packet;
  // What a receive has yet to do.
  std::function<void(const Posted&, MPI_Status&)> complete;
};

struct Traffic {
  std::multimap<MPI_Request, std::shared_ptr<Posted>> posted;
  // Sends that nothing waits for until the end, by their age, with their data.
  std::map<size_t, std::pair<MPI_Request, std::shared_ptr<void>>> unawaited;
  size_t sent = 0, left = 0;

  void leave(MPI_Request request, std::shared_ptr<void> data) {
    unawaited[left++] = {request, data};
    for (int is_done = 1; is_done && !unawaited.empty();) {
      must(MPI_Test(&unawaited.begin()->second.first, &is_done, MPI_STATUS_IGNORE));
      if (is_done) unawaited.erase(unawaited.begin());
    }
  }
};

inline Traffic& traffic() {
  static KERNGRAD_PER_THREAD Traffic* current = nullptr;
  if (current) return *current;
  record->cleanups.push_back([] { delete std::exchange(current, nullptr); });
  record->endings.push_back([] {
    for (auto& each : current->unawaited) must(MPI_Wait(&each.second.first, MPI_STATUS_IGNORE));
  });
  record->conditions.push_back([] {
    if (!current->posted.empty()) fail("an MPI request is still open when the function returns");
  });
  return *(current = new Traffic);
}

inline int isend(Place from, int count, MPI_Datatype type, int to, int tag, MPI_Comm group, MPI_Request* request) {
  if (to == MPI_PROC_NULL) return MPI_Isend(nullptr, 0, MPI_BYTE, to, tag, group, request);
  Message message(count, type);
  message.take(from);
  // MPI promises tags up to 32767.
  const Header header{count, !message.parts.empty(), int(traffic().sent++ % 32768), 0};
  const auto posted = std::make_shared<Posted>();
  const auto append = [&](const void* start, size_t bytes) { posted->packet.insert(posted->packet.end(), (const char*)start, (const char*)start + bytes); };
  append(&header, sizeof header);
  append(message.data.data(), message.data.size());
  if (header.is_varied && !record->is_reverse) append(message.tangents().data(), count * sizeof(double));
  if (header.is_varied) {
    record->on_the_way_back([=, add = message.adder()] {
      std::vector<double> adjoints(count);
      must(MPI_Recv(adjoints.data(), count, MPI_DOUBLE, to, header.reply, group, MPI_STATUS_IGNORE));
      add(adjoints);
    });
  }
  must(MPI_Isend(posted->packet.data(), int(posted->packet.size()), MPI_BYTE, to, tag, group, request));
  traffic().posted.emplace(*request, posted);
  return MPI_SUCCESS;
}

inline int irecv(Place to, int count, MPI_Datatype type, int from, int tag, MPI_Comm group, MPI_Request* request) {
  if (from == MPI_PROC_NULL) return MPI_Irecv(nullptr, 0, MPI_BYTE, from, tag, group, request);
  // It could take an adjoint from a process that is already on its way back.
  if (from == MPI_ANY_SOURCE) fail("MPI_ANY_SOURCE is not supported. Name the sender.");
  const auto posted = std::make_shared<Posted>();
  posted->packet.resize(sizeof(Header) + size_t(count) * (Message(0, type).size + (record->is_reverse ? 0 : sizeof(double))));
  posted->complete = [=](const Posted& arrived, MPI_Status& status) {
    Header header;
    memcpy(&header, arrived.packet.data(), sizeof header);
    Message message(header.count, type);
    const char* values = arrived.packet.data() + sizeof header;
    std::copy_n(values, message.data.size(), message.data.begin());
    const Cell cells = header.is_varied ? record->cells.make(header.count) : Cell();
    if (cells && !record->is_reverse) memcpy(cells.get(), values + message.data.size(), header.count * sizeof(double));
    if (cells) {
      // The reply waits for nothing, so the way back cannot lock where the way forward did not.
      record->on_the_way_back([=] {
        MPI_Request reply;
        must(MPI_Isend(cells.get(), header.count, MPI_DOUBLE, from, header.reply, group, &reply));
        traffic().leave(reply, cells);
      });
    }
    message.give(to, cells);
    must(MPI_Status_set_elements(&status, type, header.count));
  };
  must(MPI_Irecv(posted->packet.data(), int(posted->packet.size()), MPI_BYTE, from, tag, group, request));
  traffic().posted.emplace(*request, posted);
  return MPI_SUCCESS;
}

inline int wait(MPI_Request* request, MPI_Status* result) {
  const auto found = traffic().posted.find(*request);
  const auto posted = found == traffic().posted.end() ? nullptr : found->second;
  if (posted) traffic().posted.erase(found);
  MPI_Status status;
  must(MPI_Wait(request, &status));
  if (posted && posted->complete) posted->complete(*posted, status);
  if (result != MPI_STATUS_IGNORE) *result = status;
  return MPI_SUCCESS;
}

inline int wait_all(int count, MPI_Request* requests, MPI_Status* results) {
  for (int i = 0; i < count; i++) wait(requests + i, results == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : results + i);
  return MPI_SUCCESS;
}

// The header makes a message longer, which could stop MPI from buffering it. So a send does not wait.
inline int send(Place from, int count, MPI_Datatype type, int to, int tag, MPI_Comm group) {
  MPI_Request request;
  isend(from, count, type, to, tag, group, &request);
  const auto found = traffic().posted.find(request);
  if (found == traffic().posted.end()) return MPI_Wait(&request, MPI_STATUS_IGNORE);
  traffic().leave(request, found->second);
  traffic().posted.erase(found);
  return MPI_SUCCESS;
}

inline int recv(Place to, int count, MPI_Datatype type, int from, int tag, MPI_Comm group, MPI_Status* status) {
  MPI_Request request;
  return irecv(to, count, type, from, tag, group, &request), wait(&request, status);
}

inline int sendrecv(Place sent, int sent_count, MPI_Datatype sent_type, int to, int sent_tag, Place received, int count,
                    MPI_Datatype type, int from, int tag, MPI_Comm group, MPI_Status* status) {
  MPI_Request request;
  isend(sent, sent_count, sent_type, to, sent_tag, group, &request);
  return recv(received, count, type, from, tag, group, status), wait(&request, MPI_STATUS_IGNORE);
}

inline int rank_in(MPI_Comm group) {
  int rank;
  return must(MPI_Comm_rank(group, &rank)), rank;
}

inline std::vector<double> summed(std::vector<double> terms, MPI_Comm group) {
  must(MPI_Allreduce(MPI_IN_PLACE, terms.data(), int(terms.size()), MPI_DOUBLE, MPI_SUM, group));
  return terms;
}

inline bool varies_anywhere(const Message& message, MPI_Comm group) { return summed({double(!message.parts.empty())}, group)[0] > 0; }

// The cells of the sum over all processes of their messages, each element with a weight. No weights stand for ones.
inline Cell cells_of_sum(const Message& own, std::vector<double> weights, MPI_Comm group) {
  const int count = own.count;
  const auto weighed = [=](std::vector<double> terms) {
    for (size_t i = 0; i < weights.size(); i++) terms[i] = product(weights[i], terms[i]);
    return terms;
  };
  const Cell cells = record->cells.make(count);
  if (!record->is_reverse) std::copy_n(summed(weighed(own.tangents()), group).begin(), count, cells.get());
  record->on_the_way_back([=, add = own.adder()] { add(weighed(summed({cells.get(), cells.get() + count}, group))); });
  return cells;
}

inline int bcast(Place buffer, int count, MPI_Datatype type, int root, MPI_Comm group) {
  const bool is_root = rank_in(group) == root;
  Message message(count, type);
  if (is_root) message.take(buffer);
  must(MPI_Bcast(message.data.data(), count, type, root, group));
  const Cell cells = varies_anywhere(message, group) ? cells_of_sum(message, {}, group) : Cell();
  if (!is_root) message.give(buffer, cells);
  return MPI_SUCCESS;
}

// A negative root stands for every process. Those that tie for a maximum or a minimum share its derivative.
inline int reduce(Place from, Place to, int count, MPI_Datatype type, MPI_Op operation, int root, MPI_Comm group) {
  Message own(count, type), result(count, type);
  own.take(from.address == MPI_IN_PLACE ? to : from);
  must(MPI_Allreduce(own.data.data(), result.data.data(), count, type, operation, group));
  Cell cells;
  if (varies_anywhere(own, group)) {
    if (operation != MPI_SUM && operation != MPI_MAX && operation != MPI_MIN) fail("active data can be reduced only by MPI_SUM, MPI_MAX and MPI_MIN");
    std::vector<double> weights(operation == MPI_SUM ? 0 : count);
    for (size_t i = 0; i < weights.size(); i++) weights[i] = number_at(own.data.data(), i, own.size) == number_at(result.data.data(), i, own.size);
    const std::vector<double> ties = weights.empty() ? weights : summed(weights, group);
    for (size_t i = 0; i < weights.size(); i++) weights[i] /= (std::max)(ties[i], 1.0);
    cells = cells_of_sum(own, weights, group);
  }
  if (root < 0 || rank_in(group) == root) result.give(to, cells);
  return MPI_SUCCESS;
}

inline int allreduce(Place from, Place to, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm group) {
  return reduce(from, to, count, type, operation, -1, group);
}
}  // namespace host::mpi
