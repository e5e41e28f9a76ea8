//! Every instruction set against scalar code, and gradients against finite differences.

use fastrand::Rng;

use super::*;

const DIMS: [usize; 7] = [1, 7, 16, 100, 128, 200, 259];

fn random(rng: &mut Rng, len: usize) -> Vec<f32> {
    (0..len).map(|_| rng.f32() - 0.5).collect()
}

fn random_matrix(rng: &mut Rng, rows: usize, dim: usize) -> Matrix {
    let mut matrix = Matrix::zeros(rows, dim).unwrap();
    for row in 0..rows {
        matrix.row_mut(row)[..dim].copy_from_slice(&random(rng, dim));
    }
    matrix
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], what: &str) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= 1e-4 * (1.0 + expected.abs()), "{what}: {found} is not {expected}");
    }
}

/// Runs `kernel` on the same random input under each instruction set.
#[track_caller]
fn assert_equals_scalar(kernel: impl Fn(&mut Rng, usize) -> Vec<f32>) {
    for (seed, dim) in (0..).zip(DIMS.repeat(6)) {
        let run = |isa: Isa| isa.force(|| kernel(&mut Rng::with_seed(seed), dim));
        let available = Isa::available();
        let scalar = run(available[0]);
        for &isa in &available[1..] {
            assert_close(&run(isa), &scalar, isa.name());
        }
    }
}

#[test]
fn the_chosen_instruction_set_is_the_widest_tested() {
    assert_eq!(Isa::available()[0].name(), "scalar");
    assert_eq!(Isa::available().last().unwrap().name(), Isa::best().name());
}

#[test]
fn vector_kernels_equal_scalar() {
    assert_equals_scalar(|rng, dim| {
        let mut a = random(rng, dim);
        let mut b = random(rng, dim);
        let product = dot(&a, &b);
        add_scaled(&mut a, &b, 0.3);
        let length = normalise(&mut a);
        let mut cosines = [1.0; 2];
        cosines_with(&a, &[b.clone(), vec![0.0; dim]].concat(), dim, &mut cosines);
        assert_close(&cosines[..1], &[dot(&a, &b) / dot(&b, &b).sqrt()], "cosines");
        assert!(cosines[1].is_nan());
        scale(&mut b, 30.0);
        softmax(&mut b);
        let table = random_matrix(rng, 9, dim);
        let parts: Vec<_> = (0..rng.usize(..12)).map(|_| (rng.u32(..9), rng.f32())).collect();
        let mut sum = vec![1.0; table.width()];
        weighted_sum(&mut sum, &table, &parts);
        [vec![product, length], a, b, sum].concat()
    });
}

#[test]
fn shared_kernels_equal_scalar() {
    assert_equals_scalar(|rng, dim| {
        let mut matrix = random_matrix(rng, 50, dim);
        let shared = SharedMatrix::new(&mut matrix);
        let context: Vec<_> = (0..rng.usize(1..6)).map(|_| shared.row(rng.usize(40..50))).collect();
        let targets: Vec<_> =
            (0..rng.usize(1..40)).map(|row| Target { row: shared.row(row), label: f32::from(rng.bool()) }).collect();
        let mut x = vec![0.0; padded(dim)];
        let mut step = vec![0.0; padded(dim)];
        sum_rows(&mut x, &context, 0.5);
        let loss = logistic_step(&x, &targets, 0.1, &mut step, &context);
        add_to_rows(&context, &step, 1.0);
        assert!((0..50).all(|row| matrix.row(row)[dim..].iter().all(|&padding| padding == 0.0)));
        [&[loss as f32], &step[..], matrix.values()].concat()
    });
}

#[test]
fn vector_kernels_match_their_definitions() {
    let rng = &mut Rng::with_seed(1);
    let table = random_matrix(rng, 3, 75);
    let a = &table.row(0)[..75];
    let b = &table.row(2)[..75];
    assert_close(&[dot(a, b)], &[a.iter().zip(b).map(|(a, b)| a * b).sum()], "dot");

    let mut sum = vec![9.0; table.width()];
    weighted_sum(&mut sum, &table, &[(0, 2.0), (2, -1.0)]);
    assert_close(&sum[..75], &a.iter().zip(b).map(|(a, b)| 2.0 * a - b).collect::<Vec<_>>(), "weighted sum");

    let mut logits: Vec<f32> = a.iter().map(|a| 500.0 + 20.0 * a).collect();
    let total: f32 = logits.iter().map(|logit| (logit - 500.0).exp()).sum();
    let expected: Vec<f32> = logits.iter().map(|logit| (logit - 500.0).exp() / total).collect();
    softmax(&mut logits);
    assert_close(&logits, &expected, "softmax");
}

#[test]
fn exp_is_accurate_over_its_range() {
    for x in (-800..=800).map(|tenths| tenths as f32 / 10.0) {
        assert!((exp::exp(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
    }
}

#[test]
fn products_of_views_match_the_definition() {
    let rng = &mut Rng::with_seed(2);
    let left = random(rng, 7 * 5);
    let right = random(rng, 7 * 3);
    let mut out = vec![f32::NAN; 2 * 3];
    multiply(&mut out, View::new(&left, 5).transposed().rows(1, 2), View::new(&right, 3), 2.0);
    let cell = |at: usize| (0..7).map(|k| 2.0 * left[k * 5 + 1 + at / 3] * right[k * 3 + at % 3]).sum();
    assert_close(&out, &(0..6).map(cell).collect::<Vec<f32>>(), "product");
}

/// Equation 8 of the session2vec paper, summed along a path with the codewords `codes`.
fn log_likelihood(x: &[f64], gammas: &[Vec<f64>], codes: &[f64]) -> f64 {
    let term = |(gamma, code): (&Vec<f64>, &f64)| {
        let sigma = 1.0 / (1.0 + (-x.iter().zip(gamma).map(|(x, gamma)| x * gamma).sum::<f64>()).exp());
        (1.0 - code) * sigma.ln() + code * (1.0 - sigma).ln()
    };
    gammas.iter().zip(codes).map(term).sum()
}

#[test]
fn gradients_match_finite_differences_of_equation_8() {
    const DIM: usize = 20;
    const H: f64 = 1e-6;
    let codes = [0.0, 1.0, 1.0, 0.0, 1.0, 0.0];
    let widen = |row: &[f32]| row[..DIM].iter().map(|&value| f64::from(value)).collect::<Vec<_>>();
    for isa in Isa::available() {
        let rng = &mut Rng::with_seed(3);
        let input = random_matrix(rng, 1, DIM);
        let mut nodes = random_matrix(rng, codes.len(), DIM);
        let x = widen(input.row(0));
        let gammas = (0..codes.len()).map(|l| widen(nodes.row(l))).collect::<Vec<_>>();
        let shared = SharedMatrix::new(&mut nodes);
        let target = |(l, code): (usize, &f64)| Target { row: shared.row(l), label: 1.0 - *code as f32 };
        let path: Vec<_> = codes.iter().enumerate().map(target).collect();
        let mut step = vec![0.0; padded(DIM)];
        let loss = isa.force(|| logistic_step(input.row(0), &path, 1.0, &mut step, &[]));

        let here = log_likelihood(&x, &gammas, &codes);
        assert_close(&[loss as f32], &[-here as f32], "loss");
        for i in 0..DIM {
            let mut moved = x.clone();
            moved[i] += H;
            assert_close(&[step[i]], &[((log_likelihood(&moved, &gammas, &codes) - here) / H) as f32], "x");
            for l in 0..codes.len() {
                let mut moved = gammas.clone();
                moved[l][i] += H;
                let slope = (log_likelihood(&x, &moved, &codes) - here) / H;
                assert_close(&[nodes.row(l)[i] - gammas[l][i] as f32], &[slope as f32], "gamma");
            }
        }
    }
}

#[test]
fn the_negative_step_equals_scalar() {
    assert_equals_scalar(|rng, dim| {
        let mut input = random_matrix(rng, 1, dim);
        let mut outputs = random_matrix(rng, 50, dim);
        let [targets, negatives] =
            [12, 60].map(|most| (0..rng.usize(..most)).map(|_| rng.u32(..50)).collect::<Vec<_>>());
        let contrast = Contrast { targets: &targets, negatives: &negatives, weight: 3.0 };
        let loss =
            negative_step(SharedMatrix::new(&mut input).row(0), &SharedMatrix::new(&mut outputs), contrast, 0.02);
        assert!(input.row(0)[dim..].iter().all(|&padding| padding == 0.0));
        [&[loss], input.values(), outputs.values()].concat()
    });
}

#[test]
fn the_negative_step_matches_finite_differences_of_its_loss() {
    const DIM: usize = 70;
    const H: f64 = 1e-6;
    let contrast = Contrast { targets: &[0, 1, 2], negatives: &[3, 4], weight: 3.0 };
    // The input is the last row.
    let loss = |rows: &[Vec<f64>]| {
        -log_likelihood(&rows[5], &rows[..3], &[0.0; 3]) - 3.0 * log_likelihood(&rows[5], &rows[3..5], &[1.0; 2])
    };
    for isa in Isa::available() {
        let mut matrix = random_matrix(&mut Rng::with_seed(4), 6, DIM);
        let widen = |row| matrix.row(row)[..DIM].iter().map(|&value| f64::from(value)).collect();
        let rows: Vec<Vec<f64>> = (0..6).map(widen).collect();
        let shared = SharedMatrix::new(&mut matrix);
        assert_close(
            &[isa.force(|| negative_step(shared.row(5), &shared, contrast, 1.0))],
            &[loss(&rows) as f32],
            "loss",
        );
        for (row, i) in (0..6).flat_map(|row| (0..DIM).map(move |i| (row, i))) {
            let mut moved = rows.clone();
            moved[row][i] += H;
            let slope = (loss(&moved) - loss(&rows)) / H;
            assert_close(&[rows[row][i] as f32 - matrix.row(row)[i]], &[slope as f32], isa.name());
        }
    }
}
