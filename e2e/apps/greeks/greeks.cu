// The value and five Greeks of an Asian call in one launch, and a ladder of spots at four markets a launch.
#include <algorithm>
#include <chrono>

#include "../../kernels/asian.cu"
#include "asian.adjoint.cuh"
#include "asian.ladder.cuh"
#include "asian.tangent.cuh"

#include "../common/device.cuh"

constexpr int kSteps = 252, kGreeks = 5, kMarkets = 4;
constexpr unsigned kSeed = 7;
constexpr float kSpot = 100, kStrike = 100, kVol = 0.2f, kRate = 0.03f, kMaturity = 1;
const char* const kNames[] = {"value", "delta", "by_strike", "vega", "rho", "by_maturity"};

using Direction = kerngrad::Pack<float, kGreeks>;
using Spots = kerngrad::Pack<float, kMarkets>;
constexpr Direction kBySpot{1, 0, 0, 0, 0}, kByStrike{0, 1, 0, 0, 0}, kByVol{0, 0, 1, 0, 0}, kByRate{0, 0, 0, 1, 0},
    kByMaturity{0, 0, 0, 0, 1};

struct Estimate {
  double mean, error;
};

// For each market, a row of each path's payoff, then a row for each of its Greeks.
struct Book {
  int paths;
  DeviceArray<float> rows{size_t(kMarkets) * (1 + kGreeks) * paths};

  float* payoffs(int market) { return rows + market * (1 + kGreeks) * paths; }
  auto all_payoffs() { return kerngrad::spaced<kMarkets>(payoffs(0), (1 + kGreeks) * paths); }
  auto greeks(int market) { return kerngrad::spaced<kGreeks>(payoffs(market) + paths, paths); }

  void value(int market, float spot) {
    launch(asian, paths, paths, kSteps, kSeed, spot, kStrike, kVol, kRate, kMaturity, payoffs(market));
  }
  void value_ladder(Spots spots) {
    launch(asian_x4, paths, paths, kSteps, kSeed, spots, kStrike, kVol, kRate, kMaturity, all_payoffs());
  }
  void risk(int market, float spot) {
    launch(asian_d_w5, paths, paths, kSteps, kSeed, spot, kBySpot, kStrike, kByStrike, kVol, kByVol, kRate, kByRate,
           kMaturity, kByMaturity, payoffs(market), greeks(market));
  }
  void risk_ladder(Spots spots) {
    launch(asian_d_w5_x4, paths, paths, kSteps, kSeed, spots, {kBySpot, kBySpot, kBySpot, kBySpot}, kStrike, kByStrike,
           kVol, kByVol, kRate, kByRate, kMaturity, kByMaturity, all_payoffs(),
           {greeks(0), greeks(1), greeks(2), greeks(3)});
  }

  Estimate estimate(int market, int row) {
    double sum = 0, squares = 0;
    for (double each : rows.read((market * (1 + kGreeks) + row) * paths, paths)) sum += each, squares += each * each;
    double mean = sum / paths;
    return {mean, sqrt((squares / paths - mean * mean) / (paths - 1))};
  }
};

// The same six means from one launch of the adjoint, which sums over the paths itself.
Vector by_adjoint(Book& book) {
  DeviceArray<float> sums(kGreeks), seeds(std::vector<float>(book.paths, 1.0f / book.paths));
  book.rows.clear();
  launch(asian_b, book.paths, book.paths, kSteps, kSeed, kSpot, sums + 0, kStrike, sums + 1, kVol, sums + 2, kRate,
         sums + 3, kMaturity, sums + 4, book.payoffs(0), seeds);
  Vector means{book.estimate(0, 0).mean};
  for (float sum : sums.read()) means.push_back(sum);
  return means;
}

void check_greeks(Report& report, Book& book) {
  Vector adjoint = by_adjoint(book), differences;
  book.risk(0, kSpot);
  for (int row = 0; row <= kGreeks; row++) {
    Estimate found = book.estimate(0, row);
    printf("  %-11s %9.4f +- %.4f\n", kNames[row], found.mean, found.error);
    differences.push_back(adjoint[row] / found.mean - 1);
  }
  report.at_most("adjoint against tangents", largest(differences), 1e-4);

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

void check_ladder(Report& report, const std::string& name, Book& book, void (Book::*single)(int, float),
                  void (Book::*ladder)(Spots)) {
  Spots spots{85, 95, 105, 115};
  auto apart = [&] {
    for (int market = 0; market < kMarkets; market++) (book.*single)(market, spots[market]);
  };
  auto together = [&] { (book.*ladder)(spots); };
  auto results = [&](auto run) { return book.rows.clear(), run(), book.rows.read(); };
  std::vector<float> expected = results(apart), found = results(together);
  int differing = 0;
  for (size_t i = 0; i < found.size(); i++) differing += memcmp(&found[i], &expected[i], sizeof(float)) != 0;
  report.at_most(name + ", results that differ in any bit from four launches", differing, 0);

  if (!kOnGpu || report.small) return;
  double four = median_milliseconds(apart), one = median_milliseconds(together);
  printf("  four launches take %.3f ms, and one takes %.3f ms\n", four, one);
  report.at_least(name + ", speed-up", four / one, 3);
}

void save_ladder(Report& report, Book& book) {
  Vector all_spots, means[1 + kGreeks];
  for (float first = 72; first < 130; first += 16) {
    Spots spots{first, first + 4, first + 8, first + 12};
    book.risk_ladder(spots);
    for (int market = 0; market < kMarkets; market++) {
      all_spots.push_back(spots[market]);
      for (int row = 0; row <= kGreeks; row++) means[row].push_back(book.estimate(market, row).mean);
    }
  }
  report.save("spot", all_spots);
  for (int row = 0; row <= kGreeks; row++) report.save(kNames[row], means[row]);
}

int main(int argc, char** argv) {
  Report report(argc, argv);
  Book book{report.small ? 2000 : 2000000};
  printf("Simulating %d paths of %d steps\n", book.paths, kSteps);
  check_greeks(report, book);
  check_ladder(report, "ladder of values", book, &Book::value, &Book::value_ladder);
  check_ladder(report, "ladder of values and Greeks", book, &Book::risk, &Book::risk_ladder);
  save_ladder(report, book);
  return report.exit_status();
}
