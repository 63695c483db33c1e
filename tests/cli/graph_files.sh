#!/usr/bin/env bash
# Edge lists, Newick trees and meshes as people have them, and what is said when they are wrong.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# gives CONTENTS EXPRESSION VALUE, and refuses CONTENTS EXPRESSION TEXT...: the expression reads the file `f`.
gives() {
    printf '%b' "$1" >f
    equal "$(qas calc "$2")" "$3"
}

refuses() {
    printf '%b' "$1" >f
    exits 1 qas calc "$2"
    says "${@:3}"
}

graph='Graph("f").distance("a", "c")'
gives '# a comment\n% another\na b\n\nb   c\n' "$graph" 2
gives 'a\tb\t5\nb\ta\t1.5\nb\tc\t2\nc\tc\t1\n' "$graph" 3.5
gives '\xef\xbb\xbfleft;right;km\r\na;"b b";0,5\r\n"b b";c;2\r\n' "$graph" 2.5
gives 'from,to,road,km\na,b,A1,3\nb,c,A2,4\n' 'Graph("f", length = "km").distance("a", "c")' 7
gives 'Source,Target\nb,a\n' 'Graph("f").labels' '["a", "b"]'
gives 'one,other\n10,9\n9,2\n' 'Graph("f").labels' '["2", "9", "10"]'
gives 'u v\nv w\n' 'Graph("f").labels' '["u", "v", "w"]'
refuses 'a b\nb c\nd e\n' "$graph" 'error[not-a-metric]: this graph has 2 components' "they hold \`a\`; \`d\`"
refuses 'a b 1\nb c 0\n' "$graph" 'error[not-a-metric]' 'f:2' 'has the length 0, which is not positive'
refuses 'a b 1\nb c -2\n' "$graph" 'error[not-a-metric]' 'f:2'
refuses 'a b 1\nb c\n' "$graph" 'f:2' 'this edge has no length'
refuses 'from,to,road\na,c,A1\n' "$graph" 'f:2' "the length \`A1\` is not a number" 'name the column of lengths'
refuses 'from,to,km\na,c,1\n' 'Graph("f", length = "miles")' "there is no column \`miles\`" "\`km\`"
refuses 'a b\nc\n' "$graph" 'f:2' 'an edge needs the names of two nodes'
refuses 'a,b\nb,"c\n' "$graph" 'f:2' 'a quote is out of place'
refuses 'source,target\n' "$graph" 'the file has no edges'
refuses 'a b\n' "$graph" "\`c\` is not a node"
gives 'a b 1\nb c 1\nc c 0\n' "$graph" 2
gives 'parent,child\na,b\nb,c\n' "$graph" 2
refuses '5 4\n1 2\n2 3\n3 4\n1 5\n' "$graph" 'f:1' 'may be an edge, or the numbers of the nodes and edges'
refuses '3 2\n0 1 7\n1 2 7\n' "$graph" 'f:1' 'may be an edge, or the numbers of the nodes and edges'
gives 'source target\n5 4\n1 2\n2 3\n3 4\n1 5\n' 'Graph("f").distance(4, 5)' 1
gives '# 5 4\n1 2\n2 3\n3 4\n1 5\n' 'Graph("f").distance(4, 5)' 4
refuses '0,1,1\n1,0,1\n1,1,0\n' "$graph" 'f:1' 'a matrix, not a list of edges'
refuses ',a,b,c\na,0.0,1,2\nb,1,0.0,1\nc,2,1,0.0\n' "$graph" 'f:1' 'a matrix, not a list of edges'
# NetworkX, pandas, R and NumPy.
gives 'a b {}\nb c {}\n' "$graph" 2
gives "a b {'road': 'A1, {north}', 'weight': 3}\nb c {'weight': np.float64(0.5), 'via': [1, 2]}\n" "$graph" 3.5
gives "a,b,{'weight': 3, 'km': 1}\nb,c,{'km': 4, 'weight': 1}\n" "[$graph, Graph(\"f\", length = \"km\").distance(\"a\", \"c\")]" '[4, 5]'
refuses "a c {'year': 1999}\n" "$graph" 'f:1' "\`year\` could be its length" 'length = 1'
equal "$(qas calc 'Graph("f", length = 1).distance("a", "c")')" 1
refuses "a c {'year': 1999}\n" 'Graph("f", length = "km")' 'f:1' "no attribute \`km\`"
refuses "a b {'weight': 3}\nb c {}\n" "$graph" 'f:2' 'this edge has no length'
refuses "a c {'weight': 3\n" "$graph" 'f:1' 'not a dictionary'
refuses 'a c\n' 'Graph("f", length = 2)' 'the name of a column, or 1'
gives 'id,source,target\n7,a,c\n' "$graph" 1
gives ',source,target\n0,a,c\n' "$graph" 1
gives ',Unnamed: 0,one,other,km\n0,0,a,c,3\n' "$graph" 3
gives ',0,1,2\n0,a,c,3\n' "$graph" 3
gives 'weight,To Node,From Node\n3,c,a\n' "$graph" 3
gives '"from" "to" "km"\n"1" 5 6 3\n"2" 6 7 4\n' 'Graph("f").distance(5, 7)' 7
gives 'source,target,id,km\na,c,101,2\n' "$graph" 2
refuses 'edge,source,target\n7,a,c\n' "$graph" 'f:1' "the column \`edge\` may or may not be the length"
refuses 'source,target,lanes,km\na,c,2,1\n' "$graph" 'f:1' 'more than one column could be the length'
equal "$(qas calc 'Graph("f", length = 1).labels')" '["a", "c"]'
gives '1.000000000000000000e+00 1.000000000000000000e+01 2.5e+00\n10 2.0 1\n' '[Graph("f").labels, Graph("f").distance(1, 2)]' '[["1", "2", "10"], 3.5]'
gives '%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n' 'Graph("f").distance(1, 3)' 2
refuses 'town,neighbour\na,b\nb,c\n' "$graph" 'f:1' 'either a header or a component of its own' "call the columns \`source\` and \`target\`"
gives 'from_town,to_town\na,b\nb,c\n' "$graph" 2
gives 'Roads,,\n,,\nkm,target,source\n1.5,a,c\n' "$graph" 1.5
gives 'a;b;1,250\nb;c;0,5\n' "$graph" 1.75
refuses 'a,b,"1,250"\nb,c,900\n' "$graph" 'f:1' 'a decimal mark or a thousands separator'
refuses 'a;b;1.250\nb;c;0,5\n' "$graph" 'f:1' 'a decimal mark or a thousands separator'
refuses '1.1 1.10\n1.10 1.2\n' "$graph" 'f:1' 'would be read as one node'
exits 1 qas calc 'Graph("absent.csv")'
says 'absent.csv' 'No such file'

tree='Tree("f").distance("A", "D")'
gives "[&R] ((A:1[&x=1],'it''s':2)95/0.9:3,\n D:4e0)100:7;\n" "[$tree, Tree(\"f\").labels]" '[8, ["node0", "node1", "A", "it'\''s", "D"]]'
gives '((A,B),D);' "$tree" 3
gives '((A:1,B:1):0,D:1);' "[$tree, Tree(\"f\").node_count]" '[2, 4]'
awk 'BEGIN { for (i = 0; i < 50000; i++) printf "("; printf "A"; for (i = 1; i < 50000; i++) printf ",L%d)", i; print ",D);" }' >f
equal "$(qas calc "$tree")" 50001
gives "((A:1,'B c':2)95:3,D:4);" "$tree" 8
gives '((A:0,B:0.0)ab:2,(D:0,E:1)de:0);' "[$tree, Tree(\"f\").distance(\"A\", \"B\"), Tree(\"f\").mean([0.5, 0.5], [\"B\", \"E\"])]" '[2, 0, ["ab", 1.5]]'
refuses '(A:0,D:0);' "$tree" 'no branches that have a length above 0'
refuses '(A:1,\nD:-0.1);' "$tree" 'error[not-a-metric]' 'f:2' "the branch above \`D\` has the length -0.1"
refuses '(A,\n\nA);' "$tree" 'f:3' "two nodes are named \`A\`"
refuses '((A:0.01,B):0.03,D:0.04);' "$tree" 'some branches have a length and others have none'
refuses '(A:x,D);' "$tree" "the length \`x\` is not a number"
refuses '((A,D)' "$tree" "the file ends before a \`(\` is closed"
refuses '(A B,D);' "$tree" "expected \`,\` or \`)\` before \`B,D);\`"
refuses '(A,D)' "$tree" "expected \`;\`"
refuses '(A,D);(A,D);' "$tree" 'a file holds one tree'
refuses "(A,'D);" "$tree" 'a quoted name is not closed'
refuses '(A[,D);' "$tree" 'a comment is not closed'
refuses '(\x00A\x00' "$tree" 'holds a zero byte'
refuses 'A;' "$tree" 'the tree has no branches'
refuses '(A,D);' 'Tree("f").point(["A", 2])' 'the height must be from 0 to the length'

mesh='Mesh("f").distance([0, 0, 0], [3, 4, 0])'
corners='0 0 0\n3 0 0\n3 4 0\n0 4 0\n'
ply() {
    printf %s "ply\nformat $1 1.0\ncomment c\nelement vertex $3\nproperty $2 x\nproperty $2 y\nproperty $2 z\n$4element face 1\nproperty list uchar short vertex_indices\nend_header\n"
}
gives "OFF\n# a square\n4 1 0\n${corners}4 0 1 2 3 255 0 0\n" "$mesh" 5
gives "$(ply ascii float 4 '')${corners}4 0 1 2 3\n" "$mesh" 5
zero='\x00\x00\x00\x00' three='\x00\x00\x40\x40' four='\x00\x00\x80\x40'
gives "$(ply binary_little_endian float 3 'property uchar red\n')$zero$zero$zero\x01$three$zero$zero\x01$three$four$zero\x01\x03\x00\x00\x01\x00\x02\x00" "$mesh" 5
gives "$(ply binary_big_endian char 3 '')\xfd\xfc\x00\x03\x00\x00\x03\x04\x00\x03\x00\x00\x00\x01\x00\x02" "$mesh" 5
triangle='v 0 0 0\nv 3 0 0\nv 3 4 0\nf 1 2 3\n'
refuses "${triangle}v 9 9 9\nv 0 0 1\nv 1 0 1\nv 0 1 1\nf 5 6 7\n" "$mesh" 'error[not-a-metric]: this mesh has 2 components' 'they hold vertex 1; vertex 5'
refuses "${triangle}f 1 2 4\n" "$mesh" 'f:5' 'corner 3 of this face is not one of the 3 vertices'
refuses "${triangle}f 1 2\n" "$mesh" 'f:5' 'a face needs at least three vertices'
refuses 'v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nf 1 2 3 4 5 6\n' 'Mesh("f").point([1.3, 1.3, 0])' 'further from the surface'
# A U that no corner sees whole, and a square with a hole that its outline reaches by a bridge.
gives 'v 0 0 0\nv 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\nf 1 2 3 4 5 6 7 8\n' 'Mesh("f").distance([1, 3, 0], [2, 3, 0])' 5
gives 'v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nv 1 1 0\nv 1 3 0\nv 3 3 0\nv 3 1 0\nf 1 2 3 4 1 5 6 7 8 5\n' \
    '[Mesh("f").face_count, round(1e9 * Mesh("f").distance([2, 1, 0], [2, 3, 0]))]' '[8, 4000000000]'
refuses 'v 0 0 0\nv 2 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 3 4\n' "$mesh" 'f:5' 'crosses itself'
# A corner in the middle of a side, in a polygon or stitched on by a triangle of no area, opens no crack.
kite='v 0 0 0\nv 1 0 0\nv 2 0 0\nv 1 2 0\nv 1 -2 0\nf 2 1 5\nf 3 2 5\n'
for faces in 'f 1 2 3 4\n' 'f 1 3 4\nf 1 2 3\n' 'f 1 2 4\nf 4 2 1\nf 2 3 4 4\n'; do
    gives "$kite$faces" '[Mesh("f").face_count, round(1e9 * Mesh("f").distance([0.5, 0.25, 0], [0.5, -0.25, 0]))]' '[4, 500000000]'
done
gives 'v 0 0 0\rv 3 0 0\rv 3 4 0\rf 1 2 \\\r\n 3\r' "$mesh" 5
refuses "$triangle\\x00f 1 2 3\\n" "$mesh" 'holds a zero byte'
refuses 'v 0 0\n' "$mesh" 'f:1' 'a number is missing'
refuses 'v 0 nan 0\n' "$mesh" 'f:1' "\`nan\`"
refuses 'solid cube\n' "$mesh" 'the file has no faces'
refuses "OFF\n4 1 0\n$corners" "$mesh" 'the file ends before its 4 vertices and 1 faces do'
gives "OFF4 1 0\n${corners}4 0 1 2 3\n" "$mesh" 5
refuses '#NEXUS\nbegin trees;\ntree t = (a,b);\nend;\n' 'Tree("f").labels' 'f:1' 'this is a NEXUS file'
refuses 'OFF\n-1 1 0\n' "$mesh" 'f:2' '-1 is not a count'
refuses "$(ply binary_little_endian float 3 '')$zero" "$mesh" 'the file ends before the data'
refuses "$(ply ascii quad 3 '')" "$mesh" 'f:5' "\`quad\` is not a type of number"
refuses 'ply\nproperty float x\n' "$mesh" 'a property must follow an element'
refuses 'ply\nelement vertex 1\nproperty float x\nend_header\n1\n' "$mesh" "a vertex has no finite \`y\`"
refuses 'ply\n' "$mesh" "the header has no \`end_header\`"
refuses "$triangle" 'Mesh("f").point([2, 1, 1])' 'further from the surface than 2%'

# rejects MODEL TEXT...
rejects() {
    exits 1 qas check - <<<"model m : $1"
    says "${@:2}"
}

printf 'a b\nb c\n' >g
cp "$tests/graphs/cube.obj" .
seq 5000 | awk '{ print $1, $1 + 1 }' >long
rejects 'Real -> Graph("long");' 'this graph has 5001 nodes' 'only up to 4096'
rejects 'Graph("long") -> Real { features = kuratowski; }' 'error[feature-domain]' 'the limit is 4096'
rejects 'Real -> Real { features = kuratowski; }' 'error[feature-domain]' 'infinitely many points'
rejects 'Real -> Real { features = spectral(2); }' 'error[feature-domain]' 'it is not a graph'
rejects 'Graph("g") -> Real { features = spectral(3); }' 'error[feature-domain]' 'there are only 2'
rejects 'Graph("g") -> Real { features = along_path; }' 'error[feature-domain]' 'source_partition = isometric'
rejects 'Real -> Real { source_partition = isometric; }' 'error[partition-cover]' 'it is not a graph'
rejects 'Real -> Graph("g") { target_partition = isometric; }' 'error[partition-cover]' 'it is for a source'
rejects 'Real -> Graph("g") { mix = barycenter; }' 'error[mixer-mismatch]'
rejects 'Real -> Real { target_partition = faces; }' 'error[partition-cover]' 'it is not a mesh'
rejects 'Mesh("cube.obj") -> Real { source_partition = faces; }' 'error[partition-cover]' 'it is for a target'
rejects 'Real -> Mesh("cube.obj") { target_partition = faces; mix = medoid; }' 'error[mixer-mismatch]' 'a face is flat'
rejects 'Real -> Mesh("cube.obj") { target_partition = faces; atoms = 8; }' 'its three corners'
