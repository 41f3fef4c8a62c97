#pragma once

// The device memory that a companion takes for itself. Allocating and freeing are slow, so blocks of one size are cut
// from slabs that double in size, and a block that comes back is kept for the next request.
class Pool {
 public:
  size_t limit = size_t(-1);
  size_t used = 0;
  size_t fixed = 0;  // The part of `used` that lasts until the companion returns.

  // Its data may move whenever the pool is asked for more.
  struct Block {
    Pool& pool;
    char* data;
    Block(Pool& from, size_t bytes) : pool(from) { from.take(*this, cost(bytes)); }
    Block(const Block&) = delete;
    ~Block() { pool.give_back(*this); }
  };

  // Makes memory that was charged available for a while.
  struct Loan {
    Pool& pool;
    const size_t bytes;
    Loan(Pool& from, size_t count) : pool(from), bytes(count) { pool.used -= bytes; }
    Loan(const Loan&) = delete;
    ~Loan() { pool.used += bytes; }
  };

  static size_t cost(size_t bytes) { return (bytes + 511) / 512 * 512; }
  size_t room() const { return used < limit ? limit - used : 0; }

  // Memory that never moves or comes back.
  char* take_for_good(size_t bytes) {
    make_way(cost(bytes));
    char* start = allocate(cost(bytes));
    slabs[start] = {cost(bytes), {}};
    charge(cost(bytes));
    return start;
  }

  // Counts lasting memory that was allocated elsewhere.
  void charge(size_t bytes) {
    make_way(bytes);
    used += bytes, fixed += bytes;
    note_peak();
  }

  ~Pool() {
    for (auto& slab : slabs) cudaFree(slab.first);
  }

 private:
  struct Slab {
    size_t block_bytes;
    std::vector<Block*> blocks;  // Null where idle.
    size_t idle_count() const { return std::count(blocks.begin(), blocks.end(), nullptr); }
    size_t bytes_in_use() const { return (blocks.size() - idle_count()) * block_bytes; }
  };
  std::map<char*, Slab> slabs;
  std::set<std::pair<size_t, char*>> idle;
  size_t idle_bytes = 0;

  // After a loan, its bytes count both as used and as idle.
  void note_peak() const { report.peak_bytes = (std::max)(report.peak_bytes, (std::min)(used + idle_bytes, (std::max)(used, limit))); }

  static char* allocate(size_t bytes) {
    char* start;
    check(cudaMalloc((void**)&start, bytes), "an allocation for a shadow or a snapshot");
    return start;
  }

  Block*& holder_of(char* data) {
    auto& [start, slab] = *std::prev(slabs.upper_bound(data));
    return slab.blocks[(data - start) / slab.block_bytes];
  }

  void take(Block& block, size_t bytes) {
    auto found = idle.lower_bound({bytes, nullptr});
    if (found == idle.end() || found->first != bytes) found = add_slab(bytes);
    holder_of(block.data = found->second) = &block;
    idle.erase(found);
    idle_bytes -= bytes, used += bytes;
    note_peak();
  }

  void give_back(Block& block) {
    if (!block.data) return;
    const size_t bytes = std::prev(slabs.upper_bound(block.data))->second.block_bytes;
    holder_of(block.data) = nullptr;
    idle.emplace(bytes, block.data);
    idle_bytes += bytes, used -= bytes;
  }

  // Gives its first block. A slab takes at most half of the room, so that other sizes seldom have to shrink it.
  decltype(idle)::iterator add_slab(size_t bytes) {
    make_way(bytes);
    size_t count = 0;
    for (const auto& each : slabs) count += each.second.block_bytes == bytes ? each.second.blocks.size() : 0;
    count = (std::min)(count, (room() - (std::min)(room(), idle_bytes)) / 2 / bytes);
    char* start;
    if (count < 2 || cudaMalloc((void**)&start, count * bytes) != cudaSuccess) {
      if (count >= 2) cudaGetLastError();
      count = 1, start = allocate(bytes);
    }
    slabs[start] = {bytes, std::vector<Block*>(count)};
    for (size_t i = 0; i < count; i++) idle.emplace(bytes, start + i * bytes);
    idle_bytes += count * bytes;
    return idle.find({bytes, start});
  }

  void make_way(size_t bytes) {
    while (!idle.empty() && used + idle_bytes + bytes > limit) {
      auto best = slabs.end();
      for (auto each = slabs.begin(); each != slabs.end(); ++each)
        if (each->second.idle_count() > 0 && (best == slabs.end() || each->second.bytes_in_use() < best->second.bytes_in_use()))
          best = each;
      shrink(best->first, best->second);
    }
  }

  // Frees a slab's idle blocks. The others wait on the host meanwhile, since the budget has no room for a second copy.
  void shrink(char* start, Slab slab) {
    const size_t bytes = slab.block_bytes;
    std::vector<char> contents(slab.bytes_in_use());
    std::vector<Block*> kept;
    for (Block* block : slab.blocks) {
      if (!block) continue;
      check(cudaMemcpy(&contents[kept.size() * bytes], block->data, bytes, cudaMemcpyDeviceToHost), "moving a snapshot");
      kept.push_back(block);
    }
    for (size_t i = 0; i < slab.blocks.size(); i++) idle_bytes -= bytes * idle.erase({bytes, start + i * bytes});
    for (Block* block : kept) block->data = nullptr;
    slabs.erase(start);
    cudaFree(start);
    if (kept.empty()) return;
    start = allocate(contents.size());
    slabs[start] = {bytes, kept};
    for (size_t i = 0; i < kept.size(); i++) kept[i]->data = start + i * bytes;
    check(cudaMemcpy(start, contents.data(), contents.size(), cudaMemcpyHostToDevice), "moving a snapshot");
  }
};
