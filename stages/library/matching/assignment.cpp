#include "stages/library/matching/assignment.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <limits>

namespace apod::matching {
namespace {

int place_of_largest(std::span<const float> row) {
  const float largest = Eigen::Map<const Eigen::VectorXf>(row.data(), std::ssize(row)).maxCoeff();
  return static_cast<int>(std::find(row.begin(), row.end() - 1, largest) - row.begin());
}

}  // namespace

// Rows join one at a time, each along the cheapest chain of reassignments that ends at a free column. Prices on rows
// and columns keep the costs of a chain's links from going negative, so that Dijkstra's method finds it.
std::vector<int> best_assignment(std::span<const float> table, int rows, int columns) {
  constexpr double kUnreached = std::numeric_limits<double>::infinity();
  const int start = columns;  // an extra column, which holds the row that is joining
  std::vector<int> owner(columns + 1, -1);
  std::vector<int> came_from(columns);
  std::vector<double> row_price(rows);
  std::vector<double> column_price(columns + 1);

  for (int joining = 0; joining < rows; ++joining) {
    // Once a walk has settled, nearly every chain has one link, to a free column, which has no price.
    const int favourite = place_of_largest(table.subspan(joining * columns, columns));
    if (owner[favourite] < 0) {
      owner[favourite] = joining;
      row_price[joining] = -table[joining * columns + favourite];
      continue;
    }

    std::vector<double> cost(columns + 1, kUnreached);
    std::vector<char> visited(columns + 1);
    owner[start] = joining;
    int column = start;
    while (owner[column] >= 0) {
      visited[column] = 1;
      const int row = owner[column];
      int cheapest = start;
      for (int other = 0; other < columns; ++other) {
        if (visited[other]) continue;
        const double link = -table[row * columns + other] - row_price[row] - column_price[other];
        if (link < cost[other]) {
          cost[other] = link;
          came_from[other] = column;
        }
        if (cost[other] < cost[cheapest]) cheapest = other;
      }
      const double paid = cost[cheapest];
      for (int other = 0; other <= columns; ++other) {
        if (visited[other]) {
          row_price[owner[other]] += paid;
          column_price[other] -= paid;
        } else {
          cost[other] -= paid;
        }
      }
      column = cheapest;
    }
    for (; column != start; column = came_from[column]) owner[column] = owner[came_from[column]];
  }

  std::vector<int> assignment(rows);
  for (int column = 0; column < columns; ++column) {
    if (owner[column] >= 0) assignment[owner[column]] = column;
  }
  return assignment;
}

}  // namespace apod::matching
