// The value and five Greeks of an Asian call in one launch, and a ladder of spots at four markets a launch.
#include <algorithm>
#include <chrono>

#include "risk.cu"
#include "risk.ladder.cuh"
#include "asian.tangent.cuh"

#include "../common/device.cuh"

constexpr int kSteps = 252, kMarkets = 4, kRows = 1 + kGreeks;
constexpr unsigned kSeed = 7;
constexpr float kSpot = 100, kStrike = 100, kVol = 0.2f, kRate = 0.03f, kMaturity = 1;
const char* const kNames[kRows] = {"value", "delta", "by_strike", "vega", "rho", "by_maturity"};

using Spots = kerngrad::Pack<float, kMarkets>;

struct Estimate {
  double mean, error;
};

// The rows that `risk` writes, for each of four markets.
struct Book {
  int paths;
  DeviceArray<float> rows{size_t(kMarkets) * kRows * paths};

  float* rows_of(int market) { return rows + market * kRows * paths; }

  void price(int market, float spot) {
    launch(risk, paths, paths, kSteps, kSeed, spot, kStrike, kVol, kRate, kMaturity, rows_of(market));
  }
  void price_ladder(Spots spots) {
    launch(risk_x4, paths, paths, kSteps, kSeed, spots, kStrike, kVol, kRate, kMaturity,
           kerngrad::spaced<kMarkets>(rows_of(0), kRows * paths));
  }
  // The same rows from the benchmark's kernel, with a tangent for each input.
  void price_by_tangents(int market, float spot) {
    launch(asian_d_w5, paths, paths, kSteps, kSeed, spot, {1, 0, 0, 0, 0}, kStrike, {0, 1, 0, 0, 0}, kVol,
           {0, 0, 1, 0, 0}, kRate, {0, 0, 0, 1, 0}, kMaturity, {0, 0, 0, 0, 1}, rows_of(market),
           kerngrad::spaced<kGreeks>(rows_of(market) + paths, paths));
  }

  Vector read(int market, int row) const {
    std::vector<float> values = rows.read((market * kRows + row) * paths, paths);
    return Vector(values.begin(), values.end());
  }
  Estimate estimate(int market, int row) const {
    double sum = 0, squares = 0;
    for (double each : read(market, row)) sum += each, squares += each * each;
    double mean = sum / paths;
    return {mean, sqrt((squares / paths - mean * mean) / (paths - 1))};
  }
};

void check_greeks(Report& report, Book& book) {
  book.price(0, kSpot);
  book.price_by_tangents(1, kSpot);
  Vector errors;
  for (int row = 0; row < kRows; row++) {
    Estimate found = book.estimate(0, row);
    printf("  %-11s %9.4f +- %.4f\n", kNames[row], found.mean, found.error);
    errors.push_back(relative_error(book.read(0, row), book.read(1, row)));
  }
  report.at_most("each path's adjoint against its tangents", largest(errors), 1e-4);

  // Another engine's estimates. They come from 2,000,000 paths, which sets their own standard error.
  for (auto [row, reference] : {std::pair{0, 5.3017}, {1, 0.5619}, {3, 22.39}}) {
    Estimate found = book.estimate(0, row);
    double combined = found.error * sqrt(1 + book.paths / 2e6);
    report.at_most(kNames[row] + std::string(", standard errors from the reference"),
                   fabs(found.mean - reference) / combined, 3);
  }
}

template <class Work>
double median_milliseconds(Work work) {
  Vector times(15);
  for (double& time : times) {
    auto start = std::chrono::steady_clock::now();
    work();
    device_wait();
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

void check_ladder(Report& report, Book& book) {
  Spots spots{85, 95, 105, 115};
  auto apart = [&] {
    for (int market = 0; market < kMarkets; market++) book.price(market, spots[market]);
  };
  auto together = [&] { book.price_ladder(spots); };
  auto results = [&](auto run) { return book.rows.clear(), run(), book.rows.read(); };
  std::vector<float> expected = results(apart), found = results(together);
  int differing = 0;
  for (size_t i = 0; i < found.size(); i++) differing += memcmp(&found[i], &expected[i], sizeof(float)) != 0;
  report.at_most("results of the ladder that differ in any bit from four launches", differing, 0);

  if (!kOnGpu || report.small) return;
  double four = median_milliseconds(apart), one = median_milliseconds(together);
  printf("  four launches take %.3f ms, and one takes %.3f ms\n", four, one);
  report.at_least("speed-up of the ladder", four / one, 3);
}

void save_ladder(Report& report, Book& book) {
  Vector all_spots, means[kRows];
  for (float first = 70; first < 130; first += 16) {
    Spots spots{first, first + 4, first + 8, first + 12};
    book.price_ladder(spots);
    for (int market = 0; market < kMarkets; market++) {
      all_spots.push_back(spots[market]);
      for (int row = 0; row < kRows; row++) means[row].push_back(book.estimate(market, row).mean);
    }
  }
  report.save("spot", all_spots);
  for (int row = 0; row < kRows; row++) report.save(kNames[row], means[row]);
}

int main(int argc, char** argv) {
  Report report(argc, argv);
  Book book{report.small ? 4000 : 2000000};
  printf("Simulating %d paths of %d steps\n", book.paths, kSteps);
  check_greeks(report, book);
  check_ladder(report, book);
  save_ladder(report, book);
  return report.exit_status();
}
