//! The same loops in Rust. It takes the path of the Python program that it is to stand in for.

use std::hint::black_box;

fn escape_time(real: f64, imaginary: f64) -> i64 {
    let (mut x, mut y) = (0.0, 0.0);
    for step in 0..1000 {
        if x * x + y * y > 4.0 {
            return step;
        }
        (x, y) = (x * x - y * y + real, 2.0 * x * y + imaginary);
    }
    1000
}

fn escape() -> i64 {
    let points = (0..800).flat_map(|row| (0..800).map(move |column| (f64::from(column), f64::from(row))));
    points.map(|(column, row)| escape_time(column / 300.0 - 2.0, row / 400.0 - 1.0)).sum()
}

fn collatz() -> i64 {
    let mut total = 0;
    for mut n in 1..black_box(1_000_000_i64) {
        while n != 1 {
            n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
            total += 1;
        }
    }
    total
}

fn matrices(size: u32) -> i64 {
    let rows: Vec<Vec<f64>> = (0..size).map(|i| (0..size).map(|j| f64::from(i * j % 7) * 0.5).collect()).collect();
    let mut total = 0.0;
    for left in &rows {
        for right in &rows {
            total += left.iter().zip(right).map(|(x, y)| x * y).sum::<f64>();
        }
    }
    total as i64
}

fn main() {
    let path = std::path::PathBuf::from(std::env::args().nth(1).expect("the path of a kernel"));
    let result = match path.file_stem().and_then(|name| name.to_str()) {
        Some("escape") => escape(),
        Some("collatz") => collatz(),
        Some("matrices") => matrices(black_box(600)),
        _ => panic!("{} has no version in Rust", path.display()),
    };
    println!("{result}");
}
