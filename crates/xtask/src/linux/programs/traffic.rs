//! A program for the guest: TCP messages of many sizes, there and back.
//!
//! `traffic echo ADDRESS` answers one connection. `traffic ask ADDRESS FILE` makes it, checks each
//! answer until the file exists, and prints how many bytes came back.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

fn main() -> io::Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    let address = (&*arguments[2], 7);
    if arguments[1] == "echo" {
        let (stream, _) = TcpListener::bind(address)?.accept()?;
        stream.set_nodelay(true)?;
        return io::copy(&mut &stream, &mut &stream).map(drop);
    }

    let mut attempts = (0..600).map(|_| {
        sleep(Duration::from_millis(100));
        TcpStream::connect(address)
    });
    let mut stream = attempts.find_map(Result::ok).expect("nothing listens");
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(Duration::from_secs(60)))?;
    let bytes: Vec<_> = (0..8192).map(|index| (index % 251) as u8).collect();
    let (mut total, mut answer) = (0, [0; 4096]);
    for round in 0.. {
        let message = &bytes[round % 251..][..1 + round * 397 % answer.len()];
        stream.write_all(message)?;
        stream.read_exact(&mut answer[..message.len()])?;
        assert!(answer.starts_with(message), "message {round} was changed");
        total += message.len();
        if Path::new(&arguments[3]).exists() {
            break;
        }
    }
    println!("{total}");
    Ok(())
}
