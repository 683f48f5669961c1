/** How zip, 7z, rar, bzip2, xz, zstd and tar files begin, in hex. A zip or a tar can hold a log's lines as they are. */
const PACKED = /^(?:504b0304|377abcaf|526172211a|425a683.314159|fd377a585a|28b52ffd|.{514}7573746172(?:0030|2020))/;

/** Why a file that begins with these bytes cannot be imported, if it is packed. @param start has any gzip undone. */
export function packedRefusal(start: Buffer): string | undefined {
  if (!PACKED.test(start.toString("hex", 0, 264))) return undefined;
  return "it is a zip, a tar or another packed file, and only plain and .gz files can be read. Unpack it, and import the files in it";
}
