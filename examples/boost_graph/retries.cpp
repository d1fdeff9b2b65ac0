// Frequencies on a Boost.Graph whose edges carry probabilities.
#undef NDEBUG
#include <blockfreq/adapters/boost_graph.hpp>
#include <boost/graph/adjacency_list.hpp>
#include <cassert>

struct Transition {
  double chance;
};
using Machine = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS,
                                      boost::no_property, Transition>;

int main() {
  Machine machine;
  const auto send = add_vertex(machine), wait = add_vertex(machine), done = add_vertex(machine);
  add_edge(send, wait, {1.0}, machine);
  add_edge(wait, send, {0.75}, machine);
  add_edge(wait, done, {0.25}, machine);

  const blockfreq::BoostGraph view(machine, send, get(&Transition::chance, machine));
  assert(!view.find_bad_weight());
  const auto profile = blockfreq::propagate(view);
  assert(profile.frequency(send).to_double() == 4);
  assert(profile.frequency_to(view, wait, send).to_double() == 3);
}
