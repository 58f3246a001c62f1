// Package rank finds the candidates for a query, and gives each its features and one score.
// It decides nothing about what is injected.
//
// # Answers, notes and rules
//
// The vector index and the keyword index each propose up to 32 records, or twice the limit, with filters applied inside both. Where a
// few records have all the closest passages, the vector index looks further.
//
// Closeness is the cosine of a record's best passage. If a pair's question alone is closer, it is the mean of the two: a long answer
// dilutes a vector, and a question alone matches too much. Relevance is (closeness + 0.35 × share) / 1.35, where share is the record's
// part of the query's words, weighed by their rarity. Unlike BM25 it ignores repetition and length, which did not help here. A merged
// pair is still ranked, and stands for its knowledge, so a merge makes nothing harder to find.
//
// A correction says more than the record that it corrects, and so matches worse. newerFirst gives it that record's place if it has
// each word of the query that the older one has, so that "the billing service's port" is not answered with a newer record about
// another service. The two must have a closeness of 0.75, or of 0.55 if the newer one begins by telling of a change.
//
// # Conversations
//
// They have candidates and word statistics of their own. A piece scores the mean of its closeness and its turn's best, + 0.2 × share +
// 0.3 × the BM25 of its turn + 0.3 × that of its conversation. BM25 counts pieces, and is divided by the weight of the query.
//
// # Text that no model has read
//
// To the English model, two unrelated Chinese or Vietnamese questions can be the same. So each vector records how much of its text its
// model could read, and counts only that far. For the rest, and for everything when there is no model, closeness comes from words: the
// weight of the shared ones, over that of the shorter side plus about one rare word. The extra word keeps one or two common ones from
// being a match. A value of 0.35 meets the floor.
//
// # The vector index
//
// sqlite-vec compares three bits for each dimension by Hamming distance. The candidates then get their cosine from the stored vectors.
package rank
