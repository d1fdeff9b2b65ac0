// Counts the words on standard input in a database, then compacts, reopens and scans it.
#include <iostream>
#include <memory>
#include <string>

#include "leveldb/db.h"
#include "leveldb/filter_policy.h"

int main() {
  leveldb::Options options;
  options.create_if_missing = true;
  options.write_buffer_size = 1 << 18;
  options.filter_policy = leveldb::NewBloomFilterPolicy(10);
  leveldb::DB* database = nullptr;
  if (!leveldb::DB::Open(options, "database", &database).ok()) return 1;
  for (std::string word; std::cin >> word;) {
    std::string count = "0";
    database->Get({}, word, &count);
    database->Put({}, word, std::to_string(std::stoi(count) + 1));
  }
  delete database;
  if (!leveldb::DB::Open(options, "database", &database).ok()) return 1;
  database->CompactRange(nullptr, nullptr);
  const std::unique_ptr<leveldb::Iterator> entry(database->NewIterator({}));
  for (entry->SeekToFirst(); entry->Valid(); entry->Next()) std::cout << entry->value().ToString();
}
