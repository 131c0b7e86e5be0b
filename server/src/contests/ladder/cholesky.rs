//! As much linear algebra as the fit needs.

/// A symmetric positive definite matrix, as the lower triangle `L` for which it is `L Lᵀ`.
pub(super) struct Cholesky {
    /// Each ends at the diagonal.
    rows: Vec<Vec<f64>>,
}

impl Cholesky {
    /// From the matrix's own lower triangle.
    pub(super) fn of(triangle: Vec<Vec<f64>>) -> Cholesky {
        let mut factor = Cholesky { rows: Vec::with_capacity(triangle.len()) };
        for mut row in triangle {
            let (diagonal, left) = row.split_last_mut().expect("each row reaches the diagonal");
            factor.substitute_forward(left);
            *diagonal = (*diagonal - dot(left, left)).sqrt();
            factor.rows.push(row);
        }
        factor
    }

    /// The inverse of the matrix, times a vector.
    pub(super) fn solve(&self, mut vector: Vec<f64>) -> Vec<f64> {
        self.substitute_forward(&mut vector);
        for (index, row) in self.rows.iter().enumerate().rev() {
            vector[index] /= row[index];
            for earlier in 0..index {
                vector[earlier] -= row[earlier] * vector[index];
            }
        }
        vector
    }

    /// With the inverse of the matrix as their covariance, the variance of each variable less a weighted sum of all.
    pub(super) fn variances_from(&self, mut weights: Vec<f64>) -> Vec<f64> {
        self.substitute_forward(&mut weights);
        let variance = |index| {
            let mut unit = vec![0.0; weights.len()];
            unit[index] = 1.0;
            self.substitute_forward(&mut unit);
            unit.iter().zip(&weights).map(|(own, weight)| (own - weight).powi(2)).sum()
        };
        (0..weights.len()).map(variance).collect()
    }

    /// Multiplies a vector by the inverse of `L`. Its leading zeros stay zeros, and so cost nothing.
    fn substitute_forward(&self, vector: &mut [f64]) {
        let start = vector.iter().take_while(|&&part| part == 0.0).count();
        for (index, row) in self.rows.iter().enumerate().skip(start) {
            vector[index] = (vector[index] - dot(&row[start..index], &vector[start..index])) / row[index];
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_known_inverse() {
        // The inverse is [[3, 2, 1], [2, 4, 2], [1, 2, 3]] / 4.
        let matrix = Cholesky::of(vec![vec![2.0], vec![-1.0, 2.0], vec![0.0, -1.0, 2.0]]);
        let rounded = |vector: Vec<f64>| vector.iter().map(|part| (part * 1e9).round() / 1e9).collect::<Vec<_>>();
        assert_eq!(rounded(matrix.solve(vec![0.0, 4.0, 8.0])), [4.0, 8.0, 8.0]);
        assert_eq!(rounded(matrix.variances_from(vec![0.0; 3])), [0.75, 1.0, 0.75]);
        assert_eq!(rounded(matrix.variances_from(vec![1.0, 0.0, 0.0])), [0.0, 0.75, 1.0]);
    }
}
