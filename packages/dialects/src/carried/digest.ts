/**
 * Adds a piece of text to a digest. ASCII spaces and punctuation are passed over, because clients
 * trim and join text, and respell base64. Text with nothing else in it gives 0.
 */
export function digestOf(text: string, sofar = 0): number {
  let digest = sofar;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    const lower = code | 32;
    if ((lower >= 97 && lower <= 122) || (code >= 48 && code <= 57) || code > 127)
      digest = (Math.imul(digest ^ code, 16_777_619) + 1) | 0;
  }
  return digest;
}
