// A workload for ES5 interpreters: objects, strings, regular expressions, sorting, JSON and errors.
var seed = 1;
function nextRandom(bound) { return (seed = seed * 16807 % 2147483647) % bound; }
function Tree(depth) {
  this.children = depth ? [new Tree(depth - 1), new Tree(depth - 1)] : [];
}
Tree.prototype.countNodes = function () {
  return this.children.reduce(function (sum, child) { return sum + child.countNodes(); }, 1);
};
for (var round = 0; round < 6; round++) {
  var words = [], counts = {}, total = new Tree(8).countNodes();
  for (var i = 0; i < 800; i++) words.push(nextRandom(3000).toString(36));
  var text = words.join(" ").replace(/(\d)([a-f]+)/g, "$2-$1").toUpperCase();
  text.split(/[ -]/).forEach(function (word) { counts[word] = (counts[word] || 0) + 1; });
  var keys = Object.keys(JSON.parse(JSON.stringify(counts)));
  keys.sort(function (a, b) { return counts[b] - counts[a] || (a < b ? -1 : 1); });
  for (var key in counts) {
    try {
      if (text.indexOf(key) % 50 === 0) throw new Error(key);
      total += Math.sqrt(key.charCodeAt(0) << 2) + parseFloat((total / 7).toFixed(2)) % 3;
    } catch (error) {
      total += error.message.substring(1).length;
    }
  }
  total += eval("(function (n) { for (var s = 0; n > 0; n--) s += n; return s; })(10)");
}
