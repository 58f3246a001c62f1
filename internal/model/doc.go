// Package model has a Spec for each encoder: its files, how it reads a text, and what its cosines mean.
//
// A matrix maps the second model's vectors into the first one's space, so there is one index. Mapped vectors lie closer to each other
// than to the first model's, so each kind of pair is put on one scale of closeness. The floor of a hook is a cosine of 0.50 between
// English texts, 0.38 where one is mapped, and 0.61 where both are. For the same question, those are 0.85, 0.62 and 0.89.
//
// The second model tells less, so words count for more:
//
//   - Where either text is mapped, the query's words add up to 1.3 to closeness, and not 0.35. Those that no record has count too, or
//     one stray character would be a full match.
//   - Between two mapped texts, shared words lift closeness towards the floor: by 0.8 × the root of their number, in rare words,
//     beyond chance. Chance is half a word, and a whole one in a store of ten records.
//   - Two mapped texts are similar only if they share two words, and merged only with half their terms too. To the model, "Lập trình
//     Rust" and "Triển khai Rust" are the same.
//   - Topics that are not English join only if they have the same letters.
package model
