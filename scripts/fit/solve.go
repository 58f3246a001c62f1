package main

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"memorize/internal/model"
)

// ridge keeps the matrix small in the directions that the texts hardly use.
const ridge = 1

// solve fits the matrix by ridge regression. That alone draws all vectors towards the mean,
// so that unrelated texts look alike. Two more steps undo it.
func solve(from, to *mat.Dense, parts [][]string) (*mat.Dense, error) {
	var gram, cross, weights mat.Dense
	gram.Mul(from.T(), from)
	for i := range model.Width {
		gram.Set(i, i, gram.At(i, i)+ridge)
	}
	cross.Mul(from.T(), to)
	if err := weights.Solve(&gram, &cross); err != nil {
		return nil, err
	}
	if err := flatten(&weights); err != nil {
		return nil, err
	}
	return &weights, removeMeans(&weights, to, parts)
}

// flatten takes the root of each singular value, which is half way to a rotation.
func flatten(weights *mat.Dense) error {
	var svd mat.SVD
	if !svd.Factorize(weights, mat.SVDThin) {
		return errors.New("the matrix has no singular values")
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	values := svd.Values(nil)
	for i := range values {
		values[i] = math.Sqrt(values[i])
	}
	weights.Product(&u, mat.NewDiagDense(len(values), values), v.T())
	return nil
}

// removeMeans leaves a mapped vector nothing of the direction that the texts of a part have in common.
func removeMeans(weights, to *mat.Dense, parts [][]string) error {
	sums := mat.NewDense(model.Width, len(parts), nil)
	row := 0
	for part, texts := range parts {
		for range texts {
			for j, value := range to.RawRowView(row) {
				sums.Set(j, part, sums.At(j, part)+value)
			}
			row++
		}
	}
	var shares, common mat.Dense
	if err := shares.Solve(sums, weights.T()); err != nil { // by least squares
		return err
	}
	common.Mul(sums, &shares)
	weights.Sub(weights, common.T())
	return nil
}
